import { expect, test } from '@jest/globals';
import { appendOnlyText } from '../support/append-only.ts';
import { hang, reply, replyJson, target } from '../support/target.ts';
import { times, until } from '../support/wait.ts';
import { sharedService } from './shared-service.ts';

const READ_KEY = 'read-key-0123456789abcdef0123456789abcdef';
const app = sharedService({ HOLDLINE_SHARDS: '3', HOLDLINE_READ_KEY: READ_KEY });

const nextOf = async (id) =>
  app.reaches(await until('the follow-up', async () => (await app.get(id)).nextTask), ['completed', 'failed']);
const refusal = async (body) =>
  (await app.api('POST', '/v1/tasks', { targetUrl: 'http://127.0.0.1:9/', ...body })).json.error;

/** The follow-up of a task that gets this answer. */
async function following(answer, followUp) {
  const [first, second] = [await target(answer), await target()];
  const completed = { ...followUp, targetUrl: second.origin + (followUp.targetUrl ?? '/') };
  const { task } = await app.create({ targetUrl: first.url, next: { completed } });
  return { task: await nextOf(task.id), calls: second.calls };
}

test('a chain passes values on through queues of any shard, and its webhooks and waits show each next task', async () => {
  const [pay, ship, refund, hook] = [
    await target(reply(200, '{"id":"ch 1/?","ref":90071992547409931230}')),
    await target(reply(422)),
    await target(),
    await target(),
  ];
  const refunding = { targetUrl: refund.url, queue: 'refunds', fill: { 'payload.of': 'payload.charge.ref' } };
  const shipping = {
    targetUrl: `${ship.origin}/{previous.result.body.id}?code={previous.result.statusCode}&keep={this}`,
    payload: { z: '{previous.id}', 1: 2 },
    fill: { 'payload.charge.ref': 'result.body.ref', 'metadata.type': 'result.headers.Content-Type' },
    metadata: { step: 2 },
    next: { failed: refunding, completed: null },
  };
  const orders = times(6, (order) =>
    app.api('POST', '/v1/tasks?wait=20', {
      targetUrl: pay.url,
      onCompleteUrl: hook.url,
      metadata: { order, step: 1 },
      next: { completed: { ...shipping, queue: `ship-${order}` } },
    }),
  );
  const charges = (await Promise.all(orders)).map(({ json }) => json.task);
  const shipments = await Promise.all(charges.map(({ nextTask }) => app.get(nextTask)));
  await Promise.all(shipments.map(({ id }) => nextOf(id)));

  expect(shipments.map(({ previousTask, metadata }) => [previousTask, metadata])).toEqual(
    charges.map(({ id }, order) => [id, { order, step: 2, type: 'application/json' }]),
  );
  expect(ship.calls.map(({ path, body }) => [path, body])).toEqual(
    times(6, () => [
      '/ch%201%2F%3F?code=200&keep={this}',
      '{"1":2,"z":"{previous.id}","charge":{"ref":90071992547409931230}}',
    ]),
  );
  expect(refund.calls.map(({ body }) => body)).toEqual(times(6, () => '{"of":90071992547409931230}'));
  expect((await hook.called(6)).map(({ json }) => json.task.nextTask).sort()).toEqual(
    shipments.map(({ id }) => id).sort(),
  );
});

test('a task that has a follow-up is neither retried nor replayed; one whose ending had none is, with its next', async () => {
  const [work, after] = [await target(reply(503), reply(503), reply(200)), await target()];
  const request = { targetUrl: work.url, maxRetries: 0, maxHoldTime: 0 };
  const refunded = await app.run({ ...request, next: { failed: { targetUrl: after.url } } });
  const retry = await app.api('POST', `/v1/tasks/${refunded.id}/retry`);
  expect([retry.status, retry.json.error]).toEqual([409, expect.stringContaining('follow-up')]);
  const stuck = await app.run({ ...request, next: { completed: { targetUrl: after.url } } });
  const { replay } = (await app.api('POST', '/v1/replays', { route: work.url })).json;
  expect([replay.total, replay.leftOut]).toEqual([1, { followedUp: 1 }]);
  await nextOf(await until('the retry', async () => (await app.get(stuck.id)).retriedAs));
  expect(after.calls).toHaveLength(2);
});

test('a cancel or a delete makes no follow-up', async () => {
  const [work, after] = [await target(hang), await target()];
  const followUp = { targetUrl: after.url };
  const request = {
    targetUrl: work.url,
    group: 'stopped',
    next: { completed: followUp, failed: followUp, timeout: followUp },
  };
  const [cancelled, deleted] = [(await app.create(request)).task, (await app.create(request)).task];
  await work.called(2);
  await app.api('POST', `/v1/tasks/${cancelled.id}/cancel`);
  await app.api('DELETE', `/v1/tasks/${deleted.id}`);
  await app.api('POST', '/v1/groups/stopped/close', { onCompleteUrl: after.url });
  expect((await after.called()).map(({ json }) => json.group)).toMatchObject([{ total: 2, cancelled: 2 }]);
});

test.each([
  ['missing', { id: 1 }, { fill: { 'payload.a': 'result.body.charge.id' } }, 'result.body.charge.id'],
  ['inherited from Object', { id: 1 }, { fill: { 'payload.a': 'result.body.constructor' } }, 'result.body.constructor'],
  ['null in a URL', { id: null }, { targetUrl: '/{previous.result.body.id}' }, '{previous.result.body.id}'],
  ['a climb', { id: '..' }, { targetUrl: '/a/{previous.result.body.id}/b' }, 'lead out'],
  ['a climb with slashes', { id: 'a/../../b' }, { targetUrl: '/a/{+previous.result.body.id}' }, 'lead out'],
  ['too large', { id: 'x'.repeat(2e6) }, { fill: { 'payload.a': 'result.body.id' } }, '1 MiB'],
])('a value that is %s fails the follow-up, uncalled and for good', async (_, answer, followUp, error) => {
  const escalation = await target();
  const { task, calls } = await following(replyJson(answer), {
    ...followUp,
    next: { failed: { targetUrl: escalation.url } },
  });
  expect([task.status, task.error, task.attempts, calls]).toEqual(['failed', expect.stringContaining(error), [], []]);
  expect((await nextOf(task.id)).status).toBe('completed');
});

test('a follow-up that could not be filled is not retried', async () => {
  const { task } = await following(reply(), { fill: { 'payload.a': 'result.body.id' } });
  expect((await app.api('POST', `/v1/tasks/${task.id}/retry`)).json.code).toBe('not_retryable');
});

test("a provider's value stays a value, in any format", async () => {
  const hostile = reply(200, '{"__proto__":{"admin":true},"id":"@127.0.0.2/#{previous.id}"}');
  const fill = { 'payload.__proto__.copy': 'result.body.__proto__.admin' };
  const [call] = (await following(hostile, { targetUrl: '/{previous.result.body.id}', fill })).calls;
  expect([call.path, call.body]).toEqual(['/%40127.0.0.2%2F%23%7Bprevious.id%7D', '{"__proto__":{"copy":true}}']);
  for (const body of ['<charge><id>007</id></charge>', 'id=007&ok=1']) {
    const { calls } = await following(reply(200, body), { fill: { 'payload.id': 'result.body.id' } });
    expect(calls[0].json).toEqual({ id: '007' });
  }
});

test("a follow-up's credentials are sent, and are never shown, stored or compared", async () => {
  const [work, after] = [await target(), await target()];
  const request = (secret) => ({
    targetUrl: work.url,
    idempotencyKey: 'secrets',
    next: {
      completed: {
        targetUrl: work.url,
        next: {
          completed: {
            targetUrl: `${after.url}?api_key=${secret}`,
            headers: { Authorization: secret },
            payload: { password: 'plain' },
          },
        },
      },
    },
  });
  const created = await app.api('POST', '/v1/tasks', request('hushhush-one'));
  const [call] = await after.called();
  expect([call.path, call.headers.authorization]).toEqual(['/work?api_key=hushhush-one', 'hushhush-one']);
  expect((await app.api('POST', '/v1/tasks', request('hushhush-two'))).json.repeated).toBe(true);
  expect((await app.api('POST', '/v1/tasks', { ...request(''), next: {} })).json.error).toContain('differs in next');
  const listed = await app.api('GET', '/v1/tasks?limit=3', undefined, { authorization: `Bearer ${READ_KEY}` });
  expect([created.text, listed.text, await appendOnlyText(app.redis)].map((text) => text.includes('hushhush'))).toEqual(
    [false, false, false],
  );
  expect([created.text.includes('plain'), listed.text.includes('plain')]).toEqual([true, false]);
});

test('a provider that only a follow-up names is checked at once, and cannot be deleted meanwhile', async () => {
  const [work, after] = [await target(), await target()];
  const next = { completed: { targetUrl: after.url, provider: 'later' } };
  expect(await refusal({ next })).toMatch(/^next.completed: No provider is named later/);
  const provider = { origins: [after.origin], auth: { type: 'headers', headers: { 'X-Key': 'k' } } };
  await app.api('PUT', '/v1/providers/later', provider);
  const [one, two] = await Promise.all(times(2, () => app.create({ targetUrl: work.url, waitForSignal: true, next })));
  expect((await app.api('DELETE', '/v1/providers/later')).status).toBe(409);
  await app.signal(one.signalToken, { status: 'completed' });
  expect([(await nextOf(one.task.id)).status, after.calls[0].headers['x-key']]).toEqual(['completed', 'k']);
  await app.api('PUT', '/v1/providers/later', { ...provider, origins: [work.origin] });
  await app.signal(two.signalToken, { status: 'completed' });
  expect((await nextOf(two.task.id)).error).toContain('must be on an origin of the provider');
  expect((await app.api('DELETE', '/v1/providers/later')).status).toBe(200);
});

const url = 'http://127.0.0.1:9/';
const chain = (depth) => (depth ? { completed: { targetUrl: url, next: chain(depth - 1) } } : undefined);

test.each([
  [
    { failed: { targetUrl: url, next: { timeout: { targetUrl: url, timeout: -1 } } } },
    'next.failed.next.timeout.timeout must be',
  ],
  [{ failed: { targetUrl: url, payload: 1, body: 'a' } }, 'next.failed: Send either payload or body'],
  [{ failed: { targetUrl: 'http://127.0.0.2/' } }, 'next.failed: targetUrl:'],
  [{ failed: {} }, 'next.failed.targetUrl is required'],
  [{ cancelled: { targetUrl: url } }, 'unknown field "cancelled"'],
  [{ failed: { targetUrl: url, fill: { 'headers.a': 'id' } } }, 'is no place under payload or metadata'],
  [{ failed: { targetUrl: url, fill: { 'payload.a': 'reslt.body' } } }, '"reslt.body" is not in a task'],
  [{ failed: { targetUrl: url, payload: 'text', fill: { 'payload.a': 'id' } } }, 'must be a JSON object'],
  [{ failed: { targetUrl: 'http://{previous.id}.example.com/' } }, 'path and query only'],
  [{ failed: { targetUrl: 'http://example.com{previous.id}' } }, 'path and query only'],
  [chain(11), 'at most 10 deep'],
])('a bad follow-up is refused when it is sent: %#', async (next, error) => {
  expect(await refusal({ next })).toContain(error);
});

test('ten deep is taken', async () => {
  expect(await refusal({ next: chain(10), delay: 600 })).toBeUndefined();
});
