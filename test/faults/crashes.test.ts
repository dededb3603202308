// Each case waits for a lock to run out, so they run side by side.
import { afterAll, expect, test } from '@jest/globals';
import { cleanUp } from '../support/cleanup.ts';
import { logged, outcomes } from '../support/observe.ts';
import { startRedis } from '../support/redis.ts';
import { startService } from '../support/service.ts';
import { hang, reply, target } from '../support/target.ts';
import { until } from '../support/wait.ts';

afterAll(cleanUp);

test.concurrent('a killed worker’s calls go on, in order, and never past maxRetries', async () => {
  const service = await startService(await startRedis());
  const [line, once, hook] = [await target(hang, reply()), await target(hang), await target()];
  const queued = { targetUrl: line.url, queue: 'line', timeout: 600, retryDelay: 0 };
  const first = await service.create({ ...queued, payload: 1 });
  await service.create({ ...queued, payload: 2 });
  await service.create({ targetUrl: once.url, timeout: 600, maxRetries: 0, onCompleteUrl: hook.url });
  await Promise.all([line.called(), once.called()]);
  await service.process.kill();
  await service.start();

  expect((await line.called(3)).map(({ json }) => json)).toEqual([1, 1, 2]);
  expect(outcomes(await service.reaches(first.task.id, 'completed'))).toEqual(['interrupted', 'success']);
  const [{ json }] = await hook.called();
  expect(json.task).toMatchObject({ status: 'failed', outcomeUnknown: true, attempts: [{ outcome: 'interrupted' }] });
  expect(once.calls).toHaveLength(1);
});

test.concurrent('a webhook outlives two killed workers, under one webhook-id', async () => {
  const service = await startService(await startRedis());
  const hook = await target(hang, hang, reply());
  await service.create({ targetUrl: (await target()).url, onCompleteUrl: hook.url });
  for (const count of [1, 2]) {
    await hook.called(count);
    await service.process.kill();
    await service.start();
  }
  const ids = (await hook.called(3)).map(({ headers }) => headers['webhook-id']);
  expect(new Set(ids).size).toBe(1);
});

test.concurrent('a frozen worker that wakes overwrites nothing', async () => {
  const redis = await startRedis();
  const frozen = await startService(redis, { role: 'ingress,worker' });
  const work = await target(hang);
  const { task } = await frozen.create({ targetUrl: work.url, timeout: 600, retryDelay: 0 });
  const [stale] = await work.called();
  frozen.process.signal('SIGSTOP');
  reply(200, 'stale')(stale.response, stale);
  const other = await startService(redis);
  const [, fresh] = await work.called(2);

  // A worker that has stopped has sent every report that it had.
  frozen.process.signal('SIGCONT');
  frozen.process.signal('SIGTERM');
  expect(await frozen.process.exited).toBe(0);
  expect((await other.get(task.id)).status).toBe('processing');
  reply(200, 'fresh')(fresh.response, fresh);
  const ended = await other.reaches(task.id, 'completed');
  expect([ended.result.body, ...outcomes(ended)]).toEqual(['fresh', 'interrupted', 'success']);
});

test.concurrent('a killed ingress and a killed Redis keep tasks, keys and signals', async () => {
  const redis = await startRedis();
  const ingress = await startService(redis, { role: 'ingress' });
  const hook = await target();
  const body = { targetUrl: (await target()).url, waitForSignal: true, onCompleteUrl: hook.url };
  const key = { 'idempotency-key': 'order-1' };
  const { task, signalToken } = await ingress.create(body, key);
  expect((await ingress.signal(signalToken, { status: 'completed', result: 'paid' })).status).toBe(200);
  await Promise.all([ingress.process.kill(), redis.process.kill()]);
  await redis.start();

  const service = await startService(redis);
  expect((await hook.called())[0].json.task).toMatchObject({ id: task.id, status: 'completed', result: 'paid' });
  expect((await service.api('POST', '/v1/tasks', body, key)).json.task.id).toBe(task.id);
});

test.concurrent('a worker that loses Redis for longer than its lock aborts its call, and retries later', async () => {
  const redis = await startRedis();
  const service = await startService(redis);
  const work = await target(hang, reply());
  const { task } = await service.create({ targetUrl: work.url, timeout: 600, retryDelay: 0 });
  const [call] = await work.called();
  await redis.process.kill();
  await call.closed;
  await logged(service, 'Redis cannot be reached');
  await redis.start();
  await work.called(2);
  expect(outcomes(await service.reaches(task.id, 'completed'))).toEqual(['interrupted', 'success']);
});

test.concurrent('a deadline holds with no worker to sweep it', async () => {
  const redis = await startRedis();
  const [ingress, worker] = await Promise.all(['ingress', 'worker'].map((role) => startService(redis, { role })));
  const created = await ingress.create({ targetUrl: (await target()).url, waitForSignal: true, maxWaitTime: 3 });
  const { waitExpiresAt } = await ingress.reaches(created.task.id, 'waiting');
  await worker.process.kill();
  await until('the deadline', () => Date.now() > Date.parse(waitExpiresAt));
  expect((await ingress.signal(created.signalToken, { status: 'completed' })).status).toBe(410);
});
