import { expect, test } from '@jest/globals';
import { hang, target } from '../support/target.ts';
import { times } from '../support/wait.ts';
import { sharedService } from './shared-service.ts';

const app = sharedService({ HOLDLINE_SHARDS: '3' });
const later = (fields) =>
  app.create({ targetUrl: 'http://127.0.0.1:9/', delay: 600, ...fields }).then(({ task }) => task);
const statusOf = async ({ id }) => (await app.get(id)).status;

test('of many creates at once one is left, and each of the others names the one that replaced it', async () => {
  await Promise.all(times(50, () => later({ replaceKey: 'burst' })));
  const { tasks } = (await app.api('GET', '/v1/tasks?replaceKey=burst&limit=100')).json;
  expect(tasks.map(({ status, replacedBy }) => [status, replacedBy])).toEqual(
    tasks.map((_, index) => (index ? ['cancelled', tasks[index - 1].id] : ['delayed', null])),
  );
  expect([tasks.length, (await app.api('POST', `/v1/tasks/${tasks[1].id}/retry`)).status]).toEqual([50, 409]);
});

test('a task that has started is not replaced, nor one of another queue', async () => {
  const work = await target(hang);
  const started = await later({ targetUrl: work.url, delay: 0, replaceKey: 'scope' });
  await work.called();
  const others = await Promise.all([undefined, 'a', 'b'].map((queue) => later({ replaceKey: 'scope', queue })));
  expect(await Promise.all([started, ...others].map(statusOf))).toEqual([
    'processing',
    'delayed',
    'delayed',
    'delayed',
  ]);
});

test('a repeat and a retry replace nothing', async () => {
  const request = { targetUrl: 'http://127.0.0.1:9/', delay: 600, replaceKey: 'again', idempotencyKey: 'k' };
  await app.create(request);
  const cancelled = await later({ replaceKey: 'again' });
  await app.api('POST', `/v1/tasks/${cancelled.id}/cancel`);
  const last = await later({ replaceKey: 'again' });
  expect((await app.api('POST', '/v1/tasks', request)).json.repeated).toBe(true);
  expect((await app.api('POST', `/v1/tasks/${cancelled.id}/retry`)).status).toBe(201);
  expect(await statusOf(last)).toBe('delayed');
  expect((await app.api('POST', '/v1/tasks', { ...request, replaceKey: 'other' })).status).toBe(201);
});

test('maxDelay counts from the first of a burst, and a full queue still takes a replacement', async () => {
  await app.api('PUT', '/v1/queues/one', { maxLength: 1 });
  const request = { replaceKey: 'doc', queue: 'one', maxDelay: 60 };
  const [first, second] = [await later(request), await later(request)];
  expect(Date.parse(first.nextAttemptAt) - Date.parse(first.createdAt)).toBeLessThan(70_000);
  expect([second.nextAttemptAt, await statusOf(first)]).toEqual([first.nextAttemptAt, 'cancelled']);
  const refused = await Promise.all(
    [{ replaceKey: 'new' }, { replaceKey: null }].map((fields) =>
      app.api('POST', '/v1/tasks', { targetUrl: first.targetUrl, ...request, ...fields }),
    ),
  );
  expect(refused.map(({ status }) => status)).toEqual([429, 400]);
});
