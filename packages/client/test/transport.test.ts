import { inspect } from 'node:util';
import { Holdline, HoldlineError } from '@holdline/client';
import { afterEach, describe, expect, test } from '@jest/globals';
import { cleanUp } from '../../../test/support/cleanup.ts';
import { freePort } from '../../../test/support/processes.ts';
import { hang, reply, replyJson, target } from '../../../test/support/target.ts';
import { times } from '../../../test/support/wait.ts';

const API_KEY = 'a-key-that-must-not-leak';
const REQUEST = { targetUrl: 'https://pay.example.com/', headers: { authorization: 'a-target-credential' } };
const created = replyJson({ task: { id: 't1' } });
const refusal = (status, code, headers) => reply(status, JSON.stringify({ error: `Refused: ${code}`, code }), headers);
const clientOf = (baseUrl, options) => new Holdline({ baseUrl, apiKey: API_KEY, ...options });
const failureOf = (promise) => promise.catch((error) => error);

afterEach(cleanUp);

describe.each([
  ['got', {}],
  ['fetch', { fetch }],
])('on %s', (_, client) => {
  const clientOf = (baseUrl, options) => new Holdline({ baseUrl, apiKey: API_KEY, ...client, ...options });

  test('a create is repeated under one key after a 503, a reset and a timeout', async () => {
    const api = await target(refusal(503, 'store_unavailable'), (response) => response.destroy(), hang, created);
    const { task } = await clientOf(api.origin, { timeout: 0.5 }).tasks.create(REQUEST);
    expect(task.id).toBe('t1');
    expect(api.calls.map((call) => call.json.idempotencyKey)).toEqual(times(4, () => api.calls[0].json.idempotencyKey));
    expect(api.calls[0].json.idempotencyKey).toHaveLength(36);
  });

  test('Retry-After is respected', async () => {
    const api = await target(refusal(503, 'store_unavailable', { 'retry-after': '1' }), created);
    await clientOf(api.origin).tasks.create(REQUEST);
    expect(api.calls[1].at - api.calls[0].at).toBeGreaterThan(950);
  });

  test('a 429 reaches the caller at once, with its Retry-After', async () => {
    const api = await target(refusal(429, 'queue_full', { 'retry-after': '3' }));
    const error = await failureOf(clientOf(api.origin).tasks.create(REQUEST));
    expect(error).toBeInstanceOf(HoldlineError);
    expect(error).toMatchObject({ status: 429, code: 'queue_full', retryAfter: 3, message: 'Refused: queue_full' });
    expect(api.calls).toHaveLength(1);
  });

  test('no error, and no client, shows a credential when it is logged', async () => {
    const holdline = clientOf(`http://127.0.0.1:${await freePort()}`, { maxRetries: 1 });
    const one = await failureOf(holdline.tasks.create(REQUEST, { idempotencyKey: 'mine' }));
    const many = await failureOf(holdline.tasks.createMany([REQUEST]));
    expect(one).toMatchObject({ code: 'network_error', status: undefined, tries: 2, idempotencyKey: 'mine' });
    expect(inspect([one, many, holdline], { depth: null })).not.toMatch(/must-not-leak|target-credential/);
  });

  test.each([
    ['a web page', reply(200, '<html>')],
    ['an empty answer', reply(200, '')],
    ['a redirect', reply(301, '', { location: '/elsewhere' })],
  ])('%s is an unexpected_response', async (_, step) => {
    const api = await target(step);
    await expect(clientOf(api.origin).tasks.create(REQUEST)).rejects.toMatchObject({ code: 'unexpected_response' });
    expect(api.calls).toHaveLength(1);
  });

  test("an abort rejects with the signal's reason", async () => {
    const controller = new AbortController();
    const api = await target(() => controller.abort('enough'));
    await expect(clientOf(api.origin).tasks.wait('t1', { signal: controller.signal })).rejects.toBe('enough');
  });

  test('no answer in time is a request_timeout', async () => {
    const api = await target(hang);
    const error = await failureOf(clientOf(api.origin, { timeout: 0.1, maxRetries: 0 }).tasks.get('t1'));
    expect(error).toMatchObject({ code: 'request_timeout', tries: 1 });
  });

  test('an abort ends the pause before a retry', async () => {
    const signal = AbortSignal.timeout(200);
    const api = await target(refusal(503, 'store_unavailable', { 'retry-after': '10' }));
    await expect(clientOf(api.origin).tasks.get('t1', { signal })).rejects.toHaveProperty('name', 'TimeoutError');
    expect(api.calls.length).toBeLessThan(2);
  });

  test('a Retry-After of over 10 s reaches the caller', async () => {
    const api = await target(refusal(503, 'store_full', { 'retry-after': '11' }));
    expect(await failureOf(clientOf(api.origin).tasks.get('t1'))).toMatchObject({ retryAfter: 11, tries: 1 });
  });
});

test('requests share a connection, under a base URL with or without /v1', async () => {
  const api = await target(created);
  let connections = 0;
  api.server.on('connection', () => connections++);
  for (const path of ['/holdline', '/holdline/', '/holdline/v1/']) await clientOf(api.origin + path).tasks.get('a/b');
  expect(api.calls.map((call) => call.path)).toEqual(times(3, () => '/holdline/v1/tasks/a%2Fb'));
  expect(connections).toBe(1);
});

test('a signal URL gives its token, never its host', async () => {
  const api = await target(created);
  const stranger = await target();
  await clientOf(api.origin).signals.send(`${stranger.origin}/v1/signals/token-1`, { status: 'completed' });
  expect([api.calls[0].path, stranger.calls]).toEqual(['/v1/signals/token-1', []]);
});

test('a cancel whose answer was lost is still a success', async () => {
  const cancelled = replyJson({ task: { id: 't1', status: 'cancelled' } });
  const api = await target((response) => response.destroy(), refusal(409, 'conflict'), cancelled);
  expect((await clientOf(api.origin).tasks.cancel('t1')).status).toBe('cancelled');
});

test('createMany halves a batch that a proxy finds too large', async () => {
  const proxy = await target((response, call) => {
    if (call.body.length > 1000) return reply(413, '<html>')(response, call);
    replyJson({ results: call.json.tasks.map(({ payload }) => ({ task: { id: payload } })) })(response, call);
  });
  const payloads = [...times(20, String), 'x'.repeat(1000), 'last'];
  const results = await clientOf(proxy.origin).tasks.createMany(payloads.map((payload) => ({ ...REQUEST, payload })));
  expect(results.map((result) => result.task?.id)).toEqual(payloads.with(20, undefined));
});

test('createMany sends again the tasks that met an outage, and only those', async () => {
  const [first, second, invalid] = [{ task: { id: 't1' } }, { task: { id: 't2' } }, { code: 'invalid_request' }];
  const api = await target(
    replyJson({ results: [first, { code: 'store_unavailable' }, invalid] }),
    replyJson({ results: [second] }),
  );
  expect(await clientOf(api.origin).tasks.createMany(times(3, () => REQUEST))).toEqual([first, second, invalid]);
  expect(api.calls[1].json.tasks).toEqual([api.calls[0].json.tasks[1]]);
});

test('a createMany that stops hands back the rest with their keys', async () => {
  const accept = (response, call) => replyJson({ results: call.json.tasks.map(() => ({ task: {} })) })(response, call);
  const api = await target(accept, refusal(503, 'store_unavailable'));
  const error = await failureOf(clientOf(api.origin, { maxRetries: 0 }).tasks.createMany(times(1002, () => REQUEST)));
  expect(error.batch.results).toHaveLength(1000);
  expect(error.batch.remaining).toEqual(api.calls[1].json.tasks);
});

test('what could never work is refused before any request', async () => {
  expect(() => clientOf('localhost:3000')).toThrow(/baseUrl/);
  expect(() => clientOf(undefined)).toThrow(/baseUrl/);
  expect(() => clientOf('http://localhost', { apiKey: 'two\nlines' })).toThrow(/^apiKey has/);
  const api = await target();
  for (const id of ['', '..', undefined]) {
    await expect(clientOf(api.origin).tasks.cancel(id)).rejects.toMatchObject({ code: 'invalid_option' });
  }
  expect(api.calls).toEqual([]);
});
