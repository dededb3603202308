import { expect, test } from '@jest/globals';
import { startService } from '../support/service.ts';
import { hang, reply, target } from '../support/target.ts';
import { times, until } from '../support/wait.ts';
import { wordFor } from '../support/words.ts';
import { sharedService } from './shared-service.ts';

const app = sharedService();
const destinations = async () => (await app.api('GET', '/v1/destinations')).json.destinations;

test('metrics count endings and attempts, and a failed attempt logs one line', async () => {
  const work = await target(reply(500), reply(200));
  const task = await app.run({ targetUrl: work.url, retryDelay: 0 });
  await app.api('POST', `/v1/tasks/${(await app.create({ targetUrl: work.url, delay: 600 })).task.id}/cancel`);
  expect((await app.api('GET', '/metrics')).text.split('\n')).toEqual(
    expect.arrayContaining([
      'holdline_tasks_ended_total{status="completed"} 1',
      'holdline_tasks_ended_total{status="cancelled"} 1',
      'holdline_tasks_ended_total{status="failed"} 0',
      'holdline_attempts_total{outcome="http_error"} 1',
      'holdline_call_duration_seconds_count 2',
      'holdline_held_back_seconds_count 2',
      'holdline_tasks{status="completed"} 1',
      'holdline_workers 1',
    ]),
  );
  await until('the log line', () => app.process.output().includes(task.id));
  const lines = app.process
    .output()
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(lines.filter((line) => line.task === task.id)).toEqual([
    expect.objectContaining({ origin: work.origin, outcome: 'http_error', durationMs: expect.any(Number) }),
  ]);
});

test('the system report shows what is held back and owed', async () => {
  await app.api('POST', '/v1/queues/stuck/pause');
  await app.create({ targetUrl: (await target()).url, queue: 'stuck' });
  await app.run({ targetUrl: (await target()).url, onCompleteUrl: (await target(hang)).url });
  expect((await app.api('GET', '/v1/system')).json).toMatchObject({
    redis: [{ appendOnly: true, appendFsync: 'always', evictionPolicy: 'noeviction' }],
    workers: [{ concurrency: 8000 }],
    tasks: { pending: 1 },
    oldestPendingAge: expect.any(Number),
    webhooksOwed: 1,
  });
});

test('advice comes from all workers, and a timeout counts as lasting that long', async () => {
  const other = await startService(app.redis);
  const work = await target((response, { json }) => [hang, reply(400), reply(), reply()][json % 4](response));
  const run = (index) =>
    (index < 20 ? app : other).run({
      targetUrl: `${work.origin}/orders/${index}/ship`,
      payload: index,
      timeout: 2,
      maxRetries: 0,
    });
  await Promise.all(times(40, run));
  const route = await until('40 calls', async () => (await destinations()).find(({ count }) => count === 40));
  expect(route).toMatchObject({ route: `${work.origin}/orders/:id/ship`, timeoutRate: 0.25, errorRate: 0.25 });
  expect([route.p95Ms / 2000, route.recommendedTimeout / 5]).toEqual([expect.closeTo(1, 1), expect.closeTo(1, 1)]);
});

test('hours older than a day drop out of the figures', async () => {
  const { client } = app.redis;
  const [key] = await client.keys('*:destination:*/ship');
  const hours = (await client.hkeys(key)).filter((field) => /^\d+$/.test(field));
  for (const hour of hours) await client.hset(key, hour - 26, await client.hget(key, hour));
  await client.hdel(key, ...hours);
  const shipping = async () => (await destinations()).filter(({ route }) => route.endsWith('/ship'));
  const [{ route, count }] = await shipping();
  expect(count).toBe(0);
  await client.zadd((await client.keys('*:destinations'))[0], Date.now() - 26 * 3_600_000, route);
  expect(await shipping()).toEqual([]);
});

test('only the 1,000 routes used last are kept', async () => {
  const work = await target();
  for (const from of [0, 600]) {
    await app.api('POST', '/v1/tasks/batch', {
      tasks: times(600, (index) => ({ targetUrl: `${work.origin}/${wordFor(from + index)}` })),
    });
  }
  await work.called(1200);
  await app.run({ targetUrl: `${work.origin}/last` });
  await until('the last route', async () =>
    (await destinations()).some(({ route, count }) => route.endsWith('/last') && count),
  );
  expect(await destinations()).toHaveLength(1000);
  expect((await app.redis.client.keys('*:destination:http*')).length).toBeLessThanOrEqual(1000);
});
