import { afterEach, expect, test } from '@jest/globals';
import { cleanUp } from '../support/cleanup.ts';
import { logged, outcomes, readiness } from '../support/observe.ts';
import { freePort } from '../support/processes.ts';
import { startRedis } from '../support/redis.ts';
import { launchService, startService } from '../support/service.ts';
import { hang, reply, target } from '../support/target.ts';
import { until } from '../support/wait.ts';

afterEach(cleanUp);

async function startWithCallInFlight(env = {}) {
  const redis = await startRedis();
  const service = await startService(redis, { env });
  const work = await target(hang, reply());
  const { task } = await service.create({ targetUrl: work.url, timeout: 600, retryDelay: 0 });
  const [call] = await work.called();
  const outcomesAfterRestart = async () => {
    await service.start();
    return outcomes(await service.reaches(task.id, 'completed'));
  };
  return { redis, service, work, answer: () => reply()(call.response, call), outcomesAfterRestart };
}

test('SIGTERM takes no new work, finishes the call in flight and exits 0', async () => {
  const { redis, service, work, answer, outcomesAfterRestart } = await startWithCallInFlight();
  const ingress = await startService(redis, { role: 'ingress' });
  service.process.signal('SIGTERM');
  await readiness(service, 503);
  expect((await service.api('POST', '/v1/tasks', { targetUrl: work.url })).status).toBe(503);
  const { task } = await ingress.create({ targetUrl: work.url });
  answer();
  expect(await service.process.exited).toBe(0);
  expect((await ingress.get(task.id)).status).toBe('pending');
  expect(await outcomesAfterRestart()).toEqual(['success']);
});

test('HOLDLINE_DRAIN cuts a call short, and the next worker retries it', async () => {
  const { service, outcomesAfterRestart } = await startWithCallInFlight({ HOLDLINE_DRAIN: '0.1' });
  service.process.signal('SIGTERM');
  expect(await service.process.exited).toBe(0);
  expect(await outcomesAfterRestart()).toEqual(['interrupted', 'success']);
});

test('a second signal cuts a call short', async () => {
  const { service, work, outcomesAfterRestart } = await startWithCallInFlight();
  // One that comes on the heels of the first is taken for its echo.
  await until('the call to be aborted', () => {
    service.process.signal('SIGTERM');
    return work.calls[0].response.destroyed;
  });
  await service.process.exited;
  expect(await outcomesAfterRestart()).toEqual(['interrupted', 'success']);
});

test('SIGTERM with Redis away still exits 0', async () => {
  const { redis, service, answer } = await startWithCallInFlight();
  await redis.process.kill();
  service.process.signal('SIGTERM');
  answer();
  expect(await service.process.exited).toBe(0);
});

test('SIGTERM while waiting for Redis exits 0', async () => {
  const process = launchService({ url: `redis://127.0.0.1:${await freePort()}` }, await freePort());
  await logged({ process }, 'Waiting for Redis');
  process.signal('SIGTERM');
  expect(await process.exited).toBe(0);
});
