import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { cleanUp } from '../../../test/support/cleanup.ts';
import { startRedis, type TestRedis } from '../../../test/support/redis.ts';
import { type Service, startService } from '../../../test/support/service.ts';
import { outage } from './outage.ts';

const env = { HOLDLINE_SHARDS: '2' };

let redis: TestRedis;
let service: Service;

beforeAll(async () => {
  redis = await startRedis();
  service = await startService(redis, { env });
});
afterAll(cleanUp);

const form = (fields) => `${new URLSearchParams({ causes: 'HTTP 503', rate: '1000', ...fields })}`;

const replay = (fields, through = service) =>
  through.api('POST', '/dashboard/replay', form(fields), { 'content-type': 'application/x-www-form-urlencoded' });

const retriesOf = (tasks) =>
  Promise.all(
    tasks.map(async ({ id }) => {
      const { retriedAs } = await service.get(id);
      return retriedAs && service.get(retriedAs);
    }),
  );

const wereReplayed = async (tasks) => (await retriesOf(tasks)).map(Boolean);

test('the review counts the tasks and changes nothing', async () => {
  const { provider, tasks } = await outage(service, ['unavailable', 'unavailable', 'declined']);
  const { text } = await service.api('GET', `/dashboard/replay?${form({ route: provider.url })}`);
  expect(text).toContain('Replay 2 tasks?');
  expect(await wereReplayed(tasks)).toEqual([false, false, false]);
});

test('takes only the route, causes and time asked for', async () => {
  const { provider, tasks } = await outage(service, [
    'unavailable',
    'unavailable',
    'declined',
    'unavailable',
    'unavailable',
  ]);
  const neighbour = await outage(service, ['unavailable']);
  await replay({ route: provider.url, since: tasks[1].createdAt, until: tasks[3].createdAt });
  expect(await wereReplayed(tasks)).toEqual([false, true, false, true, false]);
  await replay({ route: provider.url });
  expect(await wereReplayed(neighbour.tasks)).toEqual([false]);
});

test('a range that ends on a whole second takes in all of that second', async () => {
  const { provider, tasks } = await outage(service, ['unavailable']);
  await replay({ route: provider.url, until: tasks[0].createdAt.replace(/\..*/, '') });
  expect(await wereReplayed(tasks)).toEqual([true]);
});

test('takes a task whose outcome is unknown only when told to', async () => {
  const { provider, tasks } = await outage(service, ['unanswered']);
  const fields = { route: provider.url, causes: 'Network error' };
  await replay(fields);
  expect(await wereReplayed(tasks)).toEqual([false]);
  await replay({ ...fields, includeUnknown: 'true' });
  expect(await wereReplayed(tasks)).toEqual([true]);
});

test('sent twice at once, it calls once for each task, with the same Idempotency-Key', async () => {
  const { provider, tasks, replayedKeys } = await outage(service, Array(6).fill('unavailable'));
  await Promise.all([replay({ route: provider.url }), replay({ route: provider.url })]);
  for (const { id } of await retriesOf(tasks)) await service.reaches(id, 'completed');
  expect(replayedKeys()).toEqual(tasks.map(({ id }) => id));
});

test('spaces the tasks by the rate, oldest first, and a second replay follows the first', async () => {
  const { provider, tasks } = await outage(service, ['unavailable', 'unavailable', 'unavailable', 'declined']);
  await replay({ route: provider.url, rate: '0.1' });
  await replay({ route: provider.url, rate: '0.1', causes: 'HTTP 402' });
  const due = (await retriesOf(tasks)).map(({ delayUntil, createdAt }) => Date.parse(delayUntil ?? createdAt));
  expect(due.map((at) => Math.round((at - due[0]) / 10_000))).toEqual([0, 1, 2, 3]);
});

test('goes on when the dashboard that started it is gone', async () => {
  const { provider, tasks, replayedKeys } = await outage(service, ['unavailable', 'unavailable']);
  const dashboard = await startService(redis, { role: 'dashboard', env });
  await replay({ route: provider.url, rate: '1' }, dashboard);
  await dashboard.process.kill();
  await provider.called(4);
  expect(replayedKeys()).toEqual(tasks.map(({ id }) => id));
});

test('says how many tasks a full queue turned down', async () => {
  const { provider, tasks } = await outage(service, ['unavailable', 'unavailable'], { queue: 'short' });
  await service.api('PUT', '/v1/queues/short', { maxLength: 1 });
  await service.api('POST', '/v1/queues/short/pause');
  const { text } = await replay({ route: provider.url });
  expect(text).toContain('1 task could not be scheduled. The queue is at its maxLength');
  expect(await wereReplayed(tasks)).toEqual([true, false]);
});

test.each([
  ['route', ''],
  ['causes', ''],
  ['rate', ''],
  ['rate', '0'],
  ['rate', '50000'],
  ['since', 'yesterday'],
])('a %s of "%s" is a 400 that names the field', async (name, value) => {
  const { status, json } = await replay({ route: 'https://pay.example.com/', [name]: value });
  expect([status, json.error]).toEqual([400, expect.stringContaining(`${name}: `)]);
});
