import { once } from 'node:events';
import { verifyCalls, verifyWebhooks } from '@holdline/client';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import express from 'express';
import { Webhook } from 'standardwebhooks';
import { cleanUp, onCleanup } from '../../../test/support/cleanup.ts';
import { request } from '../../../test/support/http.ts';
import { startRedis } from '../../../test/support/redis.ts';
import { SECRET, type Service, startService } from '../../../test/support/service.ts';
import { target } from '../../../test/support/target.ts';
import { until } from '../../../test/support/wait.ts';

let service: Service;

beforeAll(async () => {
  service = await startService(await startRedis());
});
afterAll(cleanUp);

/** An Express app that keeps what gets past the middleware, and what reaches its error handler. */
async function receiver(verify, { before = [], ...options } = {}) {
  const app = express();
  const server = app.listen(0, '127.0.0.1');
  await once(server, 'listening');
  onCleanup(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}/in`;
  const [received, errors] = [[], []];
  app.all('/in', ...before, verify({ secret: SECRET, url, ...options }), (req, res) => {
    received.push({ body: req.body, call: res.locals.holdline });
    res.end();
  });
  app.use((error, _req, res, _next) => res.sendStatus(errors.push(error) && 500));
  return { url, received, errors };
}

const keepRawBody = (req, _res, bytes) => Object.assign(req, { rawBody: bytes });

test.each([
  ['no parser', []],
  ['express.raw()', [express.raw({ type: '*/*' })]],
  ['a parser that keeps rawBody', [express.json({ verify: keepRawBody })]],
])('a call passes behind %s', async (_, before) => {
  const app = await receiver(verifyCalls, { before });
  const { task, signalUrl } = await service.create({ targetUrl: app.url, payload: { é: 1 }, waitForSignal: true });
  await service.reaches(task.id, 'waiting');
  const call = expect.objectContaining({ taskId: task.id, attempt: 1, idempotencyKey: task.id, signalUrl });
  expect(app.received).toEqual([{ body: { é: 1 }, call }]);
});

test('a GET and a form pass as text', async () => {
  const app = await receiver(verifyCalls);
  await service.run({ targetUrl: app.url, method: 'GET' });
  await service.run({
    targetUrl: app.url,
    body: 'a=1',
    headers: { 'content-type': 'application/x-www-form-urlencoded' },
  });
  expect(app.received.map(({ body }) => body)).toEqual(['', 'a=1']);
});

test('a JSON parser in front is named in the error', async () => {
  const app = await receiver(verifyCalls, { before: [express.json()] });
  await service.run({ targetUrl: app.url, payload: {}, maxRetries: 0 });
  expect(app.received).toEqual([]);
  expect(app.errors[0].message).toContain('before app.use(express.json())');
});

test('a webhook passes, and one over the limit comes again without its result', async () => {
  const app = await receiver(verifyWebhooks, { limit: 5000 });
  const work = await target((response) => response.end('x'.repeat(200_000)));
  const { id } = await service.run({ targetUrl: work.url, onCompleteUrl: app.url });
  const { body } = await until('the webhook', () => app.received[0]);
  expect(body).toMatchObject({ event: 'task.completed', task: { id, resultOmitted: true } });
});

test('what a vendor received is valid by standardwebhooks, yet cannot be passed off at home', async () => {
  const vendor = await target();
  await service.run({ targetUrl: vendor.url, payload: { event: 'task.completed' }, onCompleteUrl: vendor.url });
  const [call, webhook] = await vendor.called(2);
  const home = await receiver(verifyWebhooks);
  const answers = [];
  for (const { body, headers } of [call, webhook]) {
    expect(new Webhook(SECRET).verify(body, headers).event).toBe('task.completed');
    const { status, json } = await request('POST', home.url, body, headers);
    answers.push(`${status} ${json.code}`);
  }
  expect(answers).toEqual(['401 wrong_kind', '401 wrong_host']);
  expect(home.received).toEqual([]);
});
