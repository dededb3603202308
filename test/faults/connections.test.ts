import { afterEach, describe, expect, test } from '@jest/globals';
import { cleanUp } from '../support/cleanup.ts';
import { startProxiedRedis } from '../support/cluster.ts';
import { request } from '../support/http.ts';
import { logged, outcomes, readiness } from '../support/observe.ts';
import { freePort } from '../support/processes.ts';
import { startRedis } from '../support/redis.ts';
import { launchService, startService } from '../support/service.ts';
import { hang, reply, target } from '../support/target.ts';
import { until } from '../support/wait.ts';

afterEach(cleanUp);

describe('a lost reply', () => {
  test('to a create, signal or cancel is answered as if it had come', async () => {
    const { proxy } = await startProxiedRedis();
    const ingress = await startService(proxy, { role: 'ingress' });
    const losing = async (name, send) =>
      (await Promise.all([proxy.loseReply(new RegExp(`"names":\\["${name}"`)), send()]))[1];
    const body = { targetUrl: (await target()).url, waitForSignal: true };

    const { signalToken } = await losing('create', () => ingress.create(body));
    expect((await ingress.api('GET', '/v1/tasks')).json.tasks).toHaveLength(1);
    const signalled = await losing('signal', () => ingress.signal(signalToken, { status: 'completed' }));
    expect([signalled.status, signalled.json.task.status]).toEqual([200, 'completed']);
    const { task } = await ingress.create(body);
    const cancelled = await losing('cancel', () => ingress.api('POST', `/v1/tasks/${task.id}/cancel`));
    expect([cancelled.status, cancelled.json.task.status]).toEqual([200, 'cancelled']);
  });

  async function startApart() {
    const { redis, proxy } = await startProxiedRedis();
    const [ingress] = await Promise.all([
      startService(redis, { role: 'ingress' }),
      startService(proxy, { role: 'worker' }),
    ]);
    return { proxy, ingress };
  }

  test.each([
    ['claim', /the-payload/],
    ['report', /\["finishCall",/],
  ])('to a %s spends no attempt', async (_operation, pattern) => {
    const { proxy, ingress } = await startApart();
    const [work, hook] = [await target(), await target()];
    const lost = proxy.loseReply(pattern);
    await ingress.create({ targetUrl: work.url, payload: 'the-payload', maxRetries: 0, onCompleteUrl: hook.url });
    await lost;
    expect(outcomes((await hook.called())[0].json.task)).toEqual(['success']);
    expect(work.calls).toHaveLength(1);
  });

  test('to a claim still gives the call its body when a signal comes meanwhile', async () => {
    const { proxy, ingress } = await startApart();
    const work = await target();
    const lost = proxy.loseReply(/the-payload/).then(() => proxy.silence());
    const { signalToken } = await ingress.create({ targetUrl: work.url, body: 'the-payload', waitForSignal: true });
    await lost;
    await ingress.signal(signalToken, { status: 'completed' });
    proxy.restore();
    proxy.cut();
    expect((await work.called())[0].body).toBe('the-payload');
  });
});

test('flushed scripts and cut connections do not disturb a call in flight', async () => {
  const { redis, proxy } = await startProxiedRedis();
  const service = await startService(proxy);
  const work = await target(hang, reply());
  const { task } = await service.create({ targetUrl: work.url, maxRetries: 0 });
  const [call] = await work.called();
  await redis.client.script('FLUSH');
  expect((await service.run({ targetUrl: work.url, delay: 0.05 })).status).toBe('completed');
  proxy.cut();
  reply()(call.response, call);
  await until('a report', async () => (await service.api('GET', `/v1/tasks/${task.id}`)).json.task?.completedAt);
  expect(outcomes(await service.get(task.id))).toEqual(['success']);
});

test('a silent Redis is a 503, and every half-open connection is replaced', async () => {
  const { redis, proxy } = await startProxiedRedis();
  const service = await startService(proxy);
  const targetUrl = (await target()).url;
  proxy.silence();
  const refused = await service.api('POST', '/v1/tasks', { targetUrl });
  expect([refused.status, refused.headers['retry-after'], refused.json.code]).toEqual([503, '1', 'store_unavailable']);
  await readiness(service, 503);
  expect((await request('GET', `${service.url}/healthz`)).status).toBe(200);

  const lastClient = await redis.client.client('ID');
  proxy.restore();
  await readiness(service, 200);
  expect((await service.run({ targetUrl, delay: 0.05 })).status).toBe('completed');
  await until('a new subscriber', async () => {
    const subscribers = await redis.client.call('CLIENT', 'LIST', 'TYPE', 'pubsub');
    return [...subscribers.matchAll(/^id=(\d+)/gm)].some(([, id]) => Number(id) > lastClient);
  });
});

test('a process that starts before Redis is alive, and becomes ready by itself', async () => {
  const redis = await startRedis();
  await redis.process.kill();
  const port = await freePort();
  const service = { url: `http://127.0.0.1:${port}`, process: launchService(redis, port) };
  await logged(service, 'Waiting for Redis');
  expect((await request('GET', `${service.url}/healthz`)).status).toBe(200);
  expect((await request('GET', `${service.url}/readyz`)).status).toBe(503);
  await redis.start();
  await readiness(service, 200);
});

test('a Redis that was emptied takes new tasks at once', async () => {
  const redis = await startRedis();
  const ingress = await startService(redis, { role: 'ingress' });
  await redis.client.flushall();
  const { task } = await ingress.create({ targetUrl: (await target()).url });
  const service = await startService(redis);
  expect(outcomes(await service.reaches(task.id, 'completed'))).toEqual(['success']);
});

test('jobs that were deleted by hand are put back', async () => {
  const redis = await startRedis();
  const ingress = await startService(redis, { role: 'ingress' });
  const doomed = await startService(redis, { role: 'worker' });
  const work = await target(hang, reply());
  const created = [await ingress.create({ targetUrl: work.url, retryDelay: 0 })];
  await work.called();
  await doomed.process.kill();
  for (const delay of [0, 0.5]) created.push(await ingress.create({ targetUrl: work.url, delay }));
  const jobs = (await redis.client.keys('*')).filter((key) => /}:call:(?!id$)/.test(key));
  expect(await redis.client.del(jobs)).toBeGreaterThan(3);

  await doomed.start();
  for (const { task } of created) await ingress.reaches(task.id, 'completed');
  expect(work.calls).toHaveLength(4);
});
