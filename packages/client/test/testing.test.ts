import { Holdline, Verifier } from '@holdline/client';
import { TestKit } from '@holdline/client/testing';
import { afterAll, expect, test } from '@jest/globals';
import { cleanUp } from '../../../test/support/cleanup.ts';
import { startRedis } from '../../../test/support/redis.ts';
import { KEY, SECRET, startService } from '../../../test/support/service.ts';
import { target } from '../../../test/support/target.ts';

const ORDER = { targetUrl: 'https://shop.example.com/ship', onCompleteUrl: 'https://shop.example.com/done' };

afterAll(cleanUp);

test('it keeps what was handed over, once for each key', async () => {
  const kit = new TestKit();
  const own = new Holdline({ baseUrl: 'https://holdline.example.com/behind', fetch: kit.fetch });
  await own.tasks.create({ ...ORDER, payload: 1 }, { idempotencyKey: 'first' });
  expect(await kit.client.tasks.create({ ...ORDER, payload: 1, idempotencyKey: 'first' })).toHaveProperty('repeated');
  await kit.client.tasks.createMany([2, 3].map((payload) => ({ ...ORDER, payload })));
  expect(kit.tasks.map(({ payload }) => payload)).toEqual([1, 2, 3]);
  await expect(kit.client.queues.get('mail')).rejects.toMatchObject({ code: 'not_in_test_kit' });
});

test('a wait ends with the webhook, a signal or a cancel', async () => {
  const kit = new TestKit();
  const verifier = new Verifier({ secret: kit.secret, url: ORDER.targetUrl });
  await kit.client.tasks.createMany([ORDER, { ...ORDER, waitForSignal: true }, ORDER]);
  const endings = Promise.all(kit.tasks.map(({ id }) => kit.client.tasks.wait(id)));
  const [failing, waiting, unwanted] = kit.tasks;

  kit.webhook(failing, { status: 'failed', error: 'Declined' });
  const { body = '', headers } = kit.call(waiting);
  await kit.client.signals.send(verifier.call(body, headers).signalUrl, { status: 'completed', result: 7 });
  await kit.client.tasks.cancel(unwanted.id);

  expect(await endings).toMatchObject([{ error: 'Declined' }, { result: 7 }, { status: 'cancelled' }]);
  const webhook = kit.webhook(waiting);
  expect(verifier.webhook(webhook.body, webhook.headers)).toMatchObject({
    event: 'task.completed',
    task: { result: 7 },
  });
  await expect(kit.client.tasks.cancel(waiting.id)).rejects.toMatchObject({ status: 409 });
});

test.each([
  { payload: { name: 'é' }, headers: { 'X-Key': 'k' }, metadata: { order: 1 } },
  { method: 'PUT', body: 'a=1', headers: { 'Content-Type': 'text/plain', 'Idempotency-Key': 'mine' } },
  { method: 'GET' },
])('its call and webhook are as those of the service, for %j', async (fields) => {
  const [service, work, kit] = [
    await startService(await startRedis()),
    await target(),
    new TestKit({ secret: SECRET }),
  ];
  const request = { targetUrl: work.url, onCompleteUrl: work.url, idempotencyKey: 'k', ...fields };
  const { task } = await new Holdline({ baseUrl: service.url, apiKey: KEY }).tasks.create(request);
  await work.called(2);
  await kit.client.tasks.create(request);
  Object.assign(kit.tasks[0], { id: task.id });
  const [call, webhook] = [kit.call(kit.tasks[0]), kit.webhook(kit.tasks[0])];
  for (const signed of [call, webhook]) await fetch(signed.url, signed);

  const verifier = new Verifier({ secret: SECRET, url: work.url });
  const [realCall, realWebhook, ownCall, ownWebhook] = work.calls;
  const seen = ({ method, body, headers }) => [
    method,
    headers['content-type'],
    headers['x-key'],
    verifier.call(body, headers),
  ];
  expect(seen(ownCall)).toEqual(seen(realCall));
  const { task: shown, ...event } = verifier.webhook(ownWebhook.body, ownWebhook.headers);
  const { createdAt: _createdAt, completedAt: _completedAt, result, ...same } = shown;
  const real = verifier.webhook(realWebhook.body, realWebhook.headers);
  expect(real).toMatchObject({ ...event, task: same });
  expect(Object.keys(real.task.result).sort()).toEqual(Object.keys(result).sort());
});
