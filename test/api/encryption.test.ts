import { afterEach, expect, test } from '@jest/globals';
import { appendOnlyText } from '../support/append-only.ts';
import { cleanUp } from '../support/cleanup.ts';
import { logged } from '../support/observe.ts';
import { freePort, launch } from '../support/processes.ts';
import { startRedis } from '../support/redis.ts';
import { BIN, KEY, launchService, ENCRYPTION_KEY as OLD, startService } from '../support/service.ts';
import { reply, target } from '../support/target.ts';
import { times, until } from '../support/wait.ts';

afterEach(cleanUp);

const NEW = Buffer.alloc(32, 7).toString('base64');
const withKeys = (keys, role?) => ({ role, env: { HOLDLINE_ENCRYPTION_KEY: keys, HOLDLINE_SHARDS: '2' } });
const headers = { Authorization: 'Bearer hushhush-header' };

async function reencrypt(env) {
  const command = launch(process.execPath, [BIN, 'reencrypt', '--json'], { HOLDLINE_API_KEY: KEY, ...env });
  return { code: await command.exited, output: command.output() };
}

async function expectRefused(redis, keys) {
  const server = launchService(redis, await freePort(), withKeys(keys));
  expect([await server.exited, server.output()]).toEqual([1, expect.stringContaining('HOLDLINE_ENCRYPTION_KEY')]);
}

test("no credential of a task or a replay reaches Redis's files", async () => {
  const redis = await startRedis();
  const [app, work] = [await startService(redis), await target(reply(401), reply(200))];
  const url = `${work.url.replace('//', '//ann:hushhush-password@')}?access_token=hushhush-query`;
  const pollConfig = { urlTemplate: url, resultUrlTemplate: url, statusPath: 's', doneValues: [1] };
  await app.create({ targetUrl: work.url, pollConfig, delay: 600 });
  const { task, signalToken } = await app.create({ targetUrl: url, onCompleteUrl: url, headers, waitForSignal: true });
  await app.reaches(task.id, 'failed');
  await app.api('POST', '/v1/replays', { host: '127.0.0.1', headers: { Authorization: 'Bearer hushhush-replay' } });
  await until('the retry', () => work.calls.some((call) => call.headers.authorization === 'Bearer hushhush-replay'));

  const files = await appendOnlyText(redis);
  expect([task.id, 'hushhush', signalToken.slice(-32)].map((text) => files.includes(text))).toEqual([
    true,
    false,
    false,
  ]);
  expect(new Set(work.calls.map(({ path }) => path))).toEqual(new Set(['/work?access_token=hushhush-query']));
});

test('a task that cannot be decrypted is held in its place, and goes on with its key', async () => {
  const redis = await startRedis();
  const [stale, work] = [await startService(redis, withKeys(OLD)), await target()];
  const ahead = await startService(redis, withKeys(`${NEW},${OLD}`, 'ingress'));
  const request = { targetUrl: work.url, queue: 'q', maxRetries: 0, maxHoldTime: 0 };
  const { task, signalToken } = await ahead.create({ ...request, headers, payload: 1, waitForSignal: true });
  const next = await ahead.create({ ...request, payload: 2 });
  const impatient = await ahead.create({ targetUrl: work.url, headers, maxQueueTime: 0.5 });
  await logged(stale, 'cannot be decrypted');
  expect((await stale.reaches(impatient.task.id, 'timeout')).attempts).toEqual([]);
  const held = await until('the hold', async () => {
    const [shown, { json }] = await Promise.all([stale.get(task.id), stale.api('GET', '/v1/queues/q')]);
    return shown.heldBy === 'outage' && json.queue.running === 0 && { ...shown, length: json.queue.length };
  });
  expect(held).toMatchObject({ status: 'pending', attempts: [], length: 2 });
  for (const token of [signalToken, `${task.id}[redacted]`]) {
    expect((await stale.signal(token, { status: 'completed' })).json.code).toBe('cannot_decrypt');
  }
  const failed = await reencrypt({ HOLDLINE_URL: stale.url });
  expect(failed).toEqual({ code: 1, output: expect.stringContaining('None of the keys decrypts 2') });

  // A kill could fall between a claim and its postponement, which would cost the task its only attempt.
  stale.process.signal('SIGTERM');
  await stale.process.exited;
  await startService(redis, withKeys(`${NEW},${OLD}`, 'worker'));
  await ahead.reaches(next.task.id, 'completed');
  expect(work.calls.map((call) => [call.body, call.headers.authorization, call.headers['holdline-attempt']])).toEqual([
    ['1', headers.Authorization, '1'],
    ['2', undefined, '1'],
  ]);
});

test('a rotation under load fails no task, and only then is the old key not needed', async () => {
  const redis = await startRedis();
  const work = await target((response, call) =>
    reply(call.headers.authorization === headers.Authorization ? 200 : 401)(response, call),
  );
  let app = await startService(redis, withKeys(OLD));
  const keyed = [{ targetUrl: work.url, headers, waitForSignal: true }, { 'idempotency-key': 'k' }];
  const { signalToken } = await app.create(...keyed);
  await app.api('POST', '/v1/tasks/batch', {
    tasks: times(450, () => ({ targetUrl: work.url, headers, queue: 'q', delay: 600 })),
  });
  await app.api('PUT', '/v1/providers/p', { origins: [work.origin], auth: { type: 'headers', headers } });
  await expectRefused(redis, NEW);

  let [made, isLoading, creating] = [0, true, Promise.resolve()];
  const load = (async () => {
    for (; isLoading; made++) {
      creating = app.create({
        targetUrl: work.url,
        ...(made % 2 ? { headers } : { provider: 'p' }),
        delay: made % 3,
        maxRetries: 0,
      });
      await creating;
    }
  })();
  const restartWith = async (keys) => {
    const [old, started] = [app, await startService(redis, withKeys(keys))];
    app = started;
    await creating;
    old.process.signal('SIGTERM');
    await old.process.exited;
  };
  await restartWith(`${OLD},${NEW}`);
  await restartWith(`${NEW},${OLD}`);
  const { code, output } = await reencrypt({ HOLDLINE_URL: app.url });
  expect([code, JSON.parse(output).reencrypted > 451]).toEqual([0, true]);
  const direct = { ...withKeys(`${NEW},${OLD}`).env, REDIS_URL: redis.url };
  expect(JSON.parse((await reencrypt(direct)).output)).toEqual({ reencrypted: 0, undecryptable: 0 });
  await restartWith(NEW);
  isLoading = false;
  await load;

  await expectRefused(redis, OLD);
  expect((await app.api('POST', '/v1/tasks', ...keyed)).json).toMatchObject({ repeated: true, signalToken });
  const counts = async () => (await app.api('GET', '/v1/system')).json.tasks;
  await until('all to complete', async () => (await counts()).completed === made);
  expect(await counts()).toMatchObject({ failed: 0, delayed: 450, waiting: 1 });
}, 90_000);
