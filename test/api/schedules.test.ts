import { expect, test } from '@jest/globals';
import { appendOnlyText } from '../support/append-only.ts';
import { startRedis } from '../support/redis.ts';
import { ENCRYPTION_KEY, startService } from '../support/service.ts';
import { hang, reply, target } from '../support/target.ts';
import { times, until } from '../support/wait.ts';
import { sharedService } from './shared-service.ts';

const EACH_SECOND = '* * * * * *';
const env = { HOLDLINE_SHARDS: '3' };
const app = sharedService(env);

const put = (name, body, on = app) => on.api('PUT', `/v1/schedules/${encodeURIComponent(name)}`, body);
const get = async (name, on = app) => (await on.api('GET', `/v1/schedules/${encodeURIComponent(name)}`)).json.schedule;
const instantsOf = ({ calls }) => calls.map(({ headers }) => Date.parse(headers['holdline-scheduled-at']));
const skip = (name, reason, on) =>
  until(reason, async () => (await get(name, on)).lastRuns.find(({ skipped }) => skipped === reason));

test('each instant has one task, whatever shard its queue is on, however often the schedule is put again', async () => {
  const works = await Promise.all(times(4, () => target()));
  const set = (work, index) =>
    put(`tick ${index}/ü`, {
      cron: EACH_SECOND,
      jitter: index / 2,
      task: { targetUrl: work.url, queue: 'q', metadata: { index } },
      overlap: 'allow',
    });
  await until('three runs of each', async () => {
    await Promise.all(works.map(set));
    return works.every(({ calls }) => calls.length >= 3);
  });
  for (const instants of works.map(instantsOf))
    expect(instants).toEqual(instants.map((_, index) => instants[0] + index * 1000));

  const { schedule } = (await app.api('POST', `/v1/schedules/${encodeURIComponent('tick 0/ü')}/pause`)).json;
  const { task, at } = schedule.lastRuns[0];
  expect((await app.get(task)).schedule).toEqual({ name: 'tick 0/ü', at });
  expect(
    (await app.api('GET', `/v1/tasks?schedule=${encodeURIComponent('tick 0/ü')}`)).json.tasks.map(({ id }) => id),
  ).toContain(task);
  expect((await set(works[0], 0)).json.schedule.paused).toBe(true);
  const listed = (await app.api('GET', '/v1/schedules')).json.schedules;
  expect(listed.map(({ name }) => name)).toEqual(times(4, (index) => `tick ${index}/ü`));
  for (const { name } of listed) await app.api('DELETE', `/v1/schedules/${encodeURIComponent(name)}`);
  expect([await get('tick 1/ü'), await app.redis.client.keys('*schedule*')]).toEqual([undefined, []]);
});

test('runs do not pile up behind one that has not ended, and go on after it', async () => {
  const work = await target(hang, reply());
  await put('slow', { cron: EACH_SECOND, task: { targetUrl: work.url } });
  expect(await skip('slow', 'overlap')).toMatchObject({ task: null });
  expect(work.calls).toHaveLength(1);
  reply()(work.calls[0].response);
  await work.called(2);
  await app.api('DELETE', '/v1/schedules/slow');
});

test('a run for a full queue is skipped', async () => {
  await app.api('PUT', '/v1/queues/full', { maxLength: 1 });
  const names = ['a', 'b', 'c'];
  for (const name of names)
    await put(name, {
      cron: EACH_SECOND,
      overlap: 'allow',
      task: { targetUrl: 'http://127.0.0.1:9/', queue: 'full', delay: 600 },
    });
  for (const name of names) await skip(name, 'queue_full').then(() => app.api('DELETE', `/v1/schedules/${name}`));
  expect((await app.api('GET', '/v1/queues/full')).json.queue.length).toBe(1);
  await until('no reservation to be left', async () => (await app.redis.client.keys('*:reservations')).length === 0);
});

test('a run on request is made once for its key, even in a pause, and the schedule keeps its provider', async () => {
  const work = await target();
  const request = { cron: '@yearly', task: { targetUrl: work.url, provider: 'crm' } };
  expect((await put('rare', request)).json.error).toMatch(/^task: No provider is named crm/);
  await app.api('PUT', '/v1/providers/crm', { origins: [work.origin], defaults: { method: 'PUT' } });
  await put('rare', request);
  await app.api('POST', '/v1/schedules/rare/pause');
  const answers = await Promise.all(
    times(2, () => app.api('POST', '/v1/schedules/rare/run?wait=20', undefined, { 'idempotency-key': 'k' })),
  );
  expect([answers.map(({ status }) => status).sort(), work.calls.map(({ method }) => method)]).toEqual([
    [200, 201],
    ['PUT'],
  ]);
  expect((await get('rare')).lastRuns).toMatchObject([{ task: answers[0].json.task.id, skipped: null }]);
  expect((await app.api('DELETE', '/v1/providers/crm')).status).toBe(409);
  await app.api('DELETE', '/v1/schedules/rare');
  expect((await app.api('DELETE', '/v1/providers/crm')).status).toBe(200);
});

test('what was missed while no worker ran is made up for as catchUp says', async () => {
  const redis = await startRedis();
  const ingress = await startService(redis, { role: 'ingress', env });
  const works = { all: await target(), latest: await target(), none: await target() };
  for (const [catchUp, work] of Object.entries(works))
    await put(
      catchUp,
      { cron: EACH_SECOND, catchUp, overlap: 'allow', task: { targetUrl: work.url, queue: catchUp } },
      ingress,
    );
  const first = Date.parse((await get('all', ingress)).createdAt);
  await until('three instants to pass', () => Date.now() > first + 3000);
  await startService(redis, { role: 'worker', env });
  const [latest, none] = [await skip('latest', 'missed', ingress), await skip('none', 'missed', ingress)];
  await Promise.all([works.all.called(5), works.latest.called(), works.none.called()]);

  expect(instantsOf(works.all).slice(0, 5)).toEqual(times(5, (index) => (Math.floor(first / 1000) + 1 + index) * 1000));
  const lastMissed = Date.parse(none.until);
  expect([Date.parse(latest.until), instantsOf(works.latest)[0], instantsOf(works.none)[0]]).toEqual([
    lastMissed - 1000,
    lastMissed,
    lastMissed + 1000,
  ]);
});

test("the credentials of a schedule and of a group's webhook are never shown, and outlast a rotation", async () => {
  const [redis, work] = [await startRedis(), await target()];
  const newKey = Buffer.alloc(32, 7).toString('base64');
  const start = (keys) => startService(redis, { env: { ...env, HOLDLINE_ENCRYPTION_KEY: keys } });
  const old = await start(ENCRYPTION_KEY);
  const task = { targetUrl: work.url, headers: { Authorization: 'hushhush-1' }, body: 'x'.repeat(100_000) };
  const { text, json } = await put('secret', { cron: '@yearly', task }, old);
  expect((await put('secret', { cron: '@yearly', task: json.schedule.task }, old)).json.error).toContain('[redacted]');
  const member = await old.create({ targetUrl: work.url, group: 'g', delay: 600 });
  await old.api('POST', '/v1/groups/g/close', { onCompleteUrl: `${work.url}?api_key=hushhush-2` });
  expect(
    [text, (await old.api('GET', '/v1/schedules')).text, await appendOnlyText(redis)].filter((each) =>
      each.includes('hushhush'),
    ),
  ).toEqual([]);
  await old.process.kill();

  const both = await start(`${newKey},${ENCRYPTION_KEY}`);
  for (let cursor = ''; cursor !== null;)
    cursor = (await both.api('POST', '/v1/system/reencrypt', { cursor })).json.nextCursor;
  await both.process.kill();
  const fresh = await start(newKey);
  await fresh.api('POST', '/v1/schedules/secret/run?wait=20');
  await fresh.api('POST', `/v1/tasks/${member.task.id}/cancel`);
  const [run, ending] = await work.called(2);
  expect([run.headers.authorization, run.body.length, ending.path]).toEqual([
    'hushhush-1',
    100_000,
    '/work?api_key=hushhush-2',
  ]);
});

test.each([
  [{ cron: '0 0 30 2 *' }, 'cron never fires'],
  [{ timezone: 'Berlin' }, '"Europe/Berlin"'],
  [{ overlap: 'queue' }, 'overlap must be one of skip, allow'],
  [{ task: undefined }, 'task must be an object'],
  [{ task: { targetUrl: 'nowhere' } }, 'task.targetUrl must be'],
  [{ task: { targetUrl: 'http://127.0.0.1:9/', idempotencyKey: 'k' } }, 'task.idempotencyKey'],
  [
    { task: { targetUrl: 'http://127.0.0.1:9/', next: { failed: { targetUrl: 'http://127.0.0.2/' } } } },
    'task: next.failed: targetUrl',
  ],
])('a bad schedule is refused when it is sent: %j', async (fields, error) => {
  const { status, json } = await put('bad', { cron: '@daily', task: { targetUrl: 'http://127.0.0.1:9/' }, ...fields });
  expect([status, json.error]).toEqual([400, expect.stringContaining(error)]);
});
