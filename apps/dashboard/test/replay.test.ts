import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { cleanUp } from '../../../test/support/cleanup.ts';
import { startRedis, type TestRedis } from '../../../test/support/redis.ts';
import { type Service, startService } from '../../../test/support/service.ts';
import { until } from '../../../test/support/wait.ts';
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

const post = (path, body, through = service) =>
  through.api('POST', `/dashboard/${path}`, body, { 'content-type': 'application/x-www-form-urlencoded' });
const replays = async () => (await service.api('GET', '/v1/replays')).json.replays;

async function replay(fields) {
  expect((await post('replay', form(fields))).status).toBe(303);
  await until('the replay', async () => (await replays()).every(({ state }) => state !== 'running'));
}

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
  await replay({ route: provider.url, since: tasks[1].completedAt, until: tasks[3].completedAt });
  expect(await wereReplayed(tasks)).toEqual([false, true, false, true, false]);
  await replay({ route: provider.url });
  expect(await wereReplayed(neighbour.tasks)).toEqual([false]);
});

test('a range that ends on a whole second takes in all of that second', async () => {
  const { provider, tasks } = await outage(service, ['unavailable']);
  await replay({ route: provider.url, until: tasks[0].completedAt.replace(/\..*/, '') });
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

test('shows the progress of a replay, and stops it', async () => {
  const { provider, tasks } = await outage(service, ['unavailable', 'unavailable']);
  await post('replay', form({ route: provider.url, rate: '0.1' }));
  await provider.called(3);
  const { text } = await service.api('GET', '/dashboard/replays');
  expect(text).toContain('1 of 2');
  await post(/replays\/\w+/.exec(text)[0], 'action=stop');
  expect((await replays())[0].state).toBe('stopped');
  expect((await wereReplayed(tasks)).sort()).toEqual([false, true]);
});

test('goes on when the dashboard that started it is gone', async () => {
  const { provider, tasks, replayedKeys } = await outage(service, ['unavailable', 'unavailable']);
  const dashboard = await startService(redis, { role: 'dashboard', env });
  await post('replay', form({ route: provider.url, rate: '1' }), dashboard);
  await dashboard.process.kill();
  await provider.called(4);
  expect(replayedKeys()).toEqual(tasks.map(({ id }) => id));
});

test.each([
  ['causes', 'odd'],
  ['rate', '0'],
  ['since', 'yesterday'],
  ['rout', 'https://pay.example.com/'],
])('a %s of "%s" is a 400 that names the field', async (name, value) => {
  const { status, json } = await post('replay', form({ [name]: value }));
  expect([status, json.error]).toEqual([400, expect.stringContaining(name)]);
});
