import { createHmac } from 'node:crypto';
import { causeOf } from '@holdline/protocol';
import { expect, test } from '@jest/globals';
import { Webhook } from 'standardwebhooks';
import { freePort } from '../support/processes.ts';
import { SECRET } from '../support/service.ts';
import { hang, reply, target, targetOn } from '../support/target.ts';
import { sharedService } from './shared-service.ts';

const NEW_SECRET = `whsec_${Buffer.alloc(32, 7).toString('base64')}`;
const app = sharedService({ HOLDLINE_SIGNING_SECRET: `${NEW_SECRET},${SECRET}` });
const outcomes = ({ status, attempts }) => [status, ...attempts.map(({ outcome }) => outcome)];
const redirect = (status, location) => reply(status, '', { location });

test('the payload arrives as written, with the headers of the task', async () => {
  const work = await target(reply(201, '{"charged":true}', { 'x-ref': 'r1' }));
  const exact = '{"b": 1,"2":0,"id":9007199254740993123,"f":1.0,"s":"café 🙂"}';
  const traceparent = `00-${'a'.repeat(32)}-${'b'.repeat(16)}-01`;
  const url = work.url.replace('//', '//ann:p%40ss@');
  const { task } = await app.create(`{"targetUrl":"${url}?q=1","payload":${exact},"metadata":${exact}}`, {
    traceparent,
  });
  const ended = await app.reaches(task.id, 'completed');
  expect(work.calls[0]).toMatchObject({ method: 'POST', path: '/work?q=1', body: exact });
  expect(work.calls[0].headers).toMatchObject({
    'content-type': 'application/json',
    'holdline-task-id': task.id,
    'holdline-attempt': '1',
    'idempotency-key': task.id,
    authorization: `Basic ${btoa('ann:p@ss')}`,
    traceparent,
  });
  expect(ended.result).toMatchObject({ statusCode: 201, body: '{"charged":true}', headers: { 'x-ref': 'r1' } });
  expect((await app.api('GET', `/v1/tasks/${task.id}`)).text.split(exact)).toHaveLength(3);
});

test("a body is sent as it is, a GET sends none, and the caller's own key is kept", async () => {
  const work = await target();
  await app.run({
    targetUrl: work.url,
    body: 'a=1&b=é',
    headers: { 'Content-Type': 'text/plain', 'Idempotency-Key': 'mine' },
  });
  await app.run({ targetUrl: work.url, method: 'GET', payload: { a: 1 } });
  await app.run({ targetUrl: work.url, method: 'DELETE', payload: null });
  expect(work.calls.map(({ method, body }) => [method, body])).toEqual([
    ['POST', 'a=1&b=é'],
    ['GET', ''],
    ['DELETE', 'null'],
  ]);
  expect(work.calls[0].headers).toMatchObject({ 'content-type': 'text/plain', 'idempotency-key': 'mine' });
});

test('calls and webhooks carry both signatures for each secret of a rotation', async () => {
  const [work, hook] = [await target(reply(500), reply(200)), await target()];
  await app.create({ targetUrl: work.url, payload: { note: 'é' }, retryDelay: 0, onCompleteUrl: hook.url });
  const [notice] = await hook.called();
  for (const { headers, body, json } of [...work.calls, notice]) {
    for (const secret of [SECRET, NEW_SECRET]) expect(new Webhook(secret).verify(body, headers)).toEqual(json);
    const time = headers['webhook-timestamp'];
    const hex = (secret) => createHmac('sha256', secret).update(`${time}.${body}`).digest('hex');
    expect(headers['x-asyncqueue-signature']).toBe(`t=${time},v1=${hex(SECRET)},v1=${hex(NEW_SECRET)}`);
  }
  expect(new Set([...work.calls, notice].map(({ headers }) => headers['webhook-id'])).size).toBe(2);
});

test('a 5xx is retried with backoff, and the last response is the result', async () => {
  const work = await target(reply(500), reply(502), reply(503, 'down'));
  const task = await app.run({ targetUrl: work.url, maxRetries: 2, retryDelay: 0.2 });
  expect(task).toMatchObject({
    status: 'failed',
    retryCount: 2,
    outcomeUnknown: false,
    result: { statusCode: 503, body: 'down' },
  });
  expect(task.error).toBe('All 3 attempts failed. The answer was 503.');
  expect(work.calls.map(({ headers }) => headers['holdline-attempt'])).toEqual(['1', '2', '3']);
  expect(work.calls[2].at - work.calls[1].at).toBeGreaterThanOrEqual(399);
});

test.each([400, 402, 408, 429])('a %i fails at once, unless it is in retryOn', async (code) => {
  const task = await app.run({ targetUrl: (await target(reply(code))).url });
  expect(outcomes(task)).toEqual(['failed', 'http_error']);
  expect([task.error.includes('retryOn'), causeOf(task).name]).toEqual([code === 429, `HTTP ${code}`]);
  const asked = await app.run({
    targetUrl: (await target(reply(code), reply(200))).url,
    retryOn: [code],
    retryDelay: 0,
  });
  expect(outcomes(asked)).toEqual(['completed', 'http_error', 'success']);
});

test('a longer Retry-After wins over the backoff, up to an hour', async () => {
  const { task } = await app.create({ targetUrl: (await target(reply(503, '', { 'retry-after': '99999999' }))).url });
  const { nextAttemptAt, startedAt } = await app.reaches(task.id, 'delayed');
  expect(Math.round((Date.parse(nextAttemptAt) - Date.parse(startedAt)) / 60_000)).toBe(60);
});

test('a timeout aborts the connection, is retried, and leaves the outcome unknown', async () => {
  const work = await target(hang);
  const task = await app.run({ targetUrl: work.url, timeout: 0.5, maxRetries: 1, retryDelay: 0 });
  expect([outcomes(task), task.outcomeUnknown, task.result]).toEqual([['failed', 'timeout', 'timeout'], true, null]);
  await Promise.all(work.calls.map(({ closed }) => closed));
});

test('a refused connection is retried, and its outcome is known', async () => {
  const task = await app.run({ targetUrl: `http://127.0.0.1:${await freePort()}/`, maxRetries: 1, retryDelay: 0 });
  expect([outcomes(task), task.outcomeUnknown]).toEqual([['failed', 'network_error', 'network_error'], false]);
  expect(task.error).toMatch(/ECONNREFUSED/);
});

test('a 307 keeps the request, and only the first origin gets what is private', async () => {
  const moved = await target();
  const work = await target(redirect(308, '/next'), redirect(307, moved.url));
  const { task } = await app.create({
    targetUrl: work.url.replace('//', '//a:b@'),
    payload: [1],
    headers: { 'x-key': 'k' },
    waitForSignal: true,
  });
  await app.reaches(task.id, 'waiting');
  const isPrivate = ['x-key', 'authorization', 'holdline-signal-url', 'webhook-signature', 'x-asyncqueue-signature'];
  expect([work.calls[1].path, isPrivate.filter((name) => work.calls[1].headers[name])]).toEqual(['/next', isPrivate]);
  expect([moved.calls[0].body, isPrivate.filter((name) => moved.calls[0].headers[name])]).toEqual(['[1]', []]);
});

test('a 302 after a POST fails, unless followRedirects turns it into a GET', async () => {
  const moved = await target();
  const targetUrl = (await target(redirect(302, `${moved.origin}/login?token=hushhush`))).url;
  const task = await app.run({ targetUrl, payload: 1 });
  expect(task.error).toMatch(/\/login\?token=\[redacted\].*followRedirects/);
  expect([task.status, moved.calls.length, JSON.stringify(task).includes('hushhush')]).toEqual(['failed', 0, false]);
  expect((await app.run({ targetUrl, payload: 1, followRedirects: true })).status).toBe('completed');
  expect((await app.run({ targetUrl, method: 'GET' })).status).toBe('completed');
  expect(moved.calls.map(({ method, body }) => method + body)).toEqual(['GET', 'GET']);
});

test('a redirect loop ends after five hops, and is not retried', async () => {
  const work = await target(redirect(307, '/work'));
  expect([outcomes(await app.run({ targetUrl: work.url })), work.calls.length]).toEqual([['failed', 'http_error'], 6]);
});

test('an address that is not allowed is refused at creation, and blocked behind a redirect', async () => {
  const closed = await targetOn('127.0.0.2');
  const open = await target(redirect(307, closed.url));
  for (const host of ['127.0.0.2', '2130706434', '127.2', '0x7f.0.0.2', '[::ffff:127.0.0.2]']) {
    const url = `http://${host}:${closed.port}/`;
    const pollConfig = { urlTemplate: `${url}{startResult.body.id}`, statusPath: 's', doneValues: [1] };
    for (const fields of [{ targetUrl: url }, { onCompleteUrl: url }, { pollConfig }]) {
      expect((await app.api('POST', '/v1/tasks', { targetUrl: open.url, ...fields })).json.code).toBe(
        'address_blocked',
      );
    }
  }
  const task = await app.run({ targetUrl: open.url });
  expect([outcomes(task), closed.calls.length]).toEqual([['failed', 'blocked'], 0]);
  expect(task.error).toMatch(/HOLDLINE_ALLOW_TARGETS/);
});
