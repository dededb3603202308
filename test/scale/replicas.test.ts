import { afterEach, expect, test } from '@jest/globals';
import { cleanUp } from '../support/cleanup.ts';
import { startProxiedRedis } from '../support/cluster.ts';
import { outcomes, readiness } from '../support/observe.ts';
import { startRedis } from '../support/redis.ts';
import { REPLICATING, startReplicated } from '../support/replicas.ts';
import { startService } from '../support/service.ts';
import { hang, reply, target } from '../support/target.ts';
import { until } from '../support/wait.ts';

const SLOW_TO_LOAD = ['--key-load-delay', '10000', '--loading-process-events-interval-bytes', '1024'];

afterEach(cleanUp);

test('nothing is answered or called before every replica has it, until a silent one is given up', async () => {
  const [master, , silent] = await startReplicated(2);
  const [service, other, volatile] = await Promise.all([
    startService(master.proxy),
    startService(master.proxy, { role: 'ingress' }),
    startService(master.proxy, { role: 'ingress', env: { HOLDLINE_ALLOW_VOLATILE: 'true' } }),
  ]);
  const work = await target(hang, reply());
  const slow = await service.create({ targetUrl: work.url, maxRetries: 0 });
  const [call] = await work.called();
  const create = (through) => through.api('POST', '/v1/tasks', { targetUrl: work.url, idempotencyKey: 'k' });

  silent.redis.process.signal('SIGSTOP');
  expect((await create(volatile)).status).toBe(201);
  // The repeat changes nothing, and comes on a connection that has written nothing since.
  expect((await create(other)).status).toBe(503);
  expect(work.calls).toHaveLength(1);

  await until('it to go on', () => [service, other].some(({ process }) => process.output().includes('Going on')));
  await readiness(service, 200);
  const { task } = (await create(service)).json;
  expect(outcomes(await service.reaches(task.id, 'completed'))).toEqual(['success']);
  // Its lock was renewed all along.
  reply()(call.response, call);
  expect(outcomes(await service.reaches(slow.task.id, 'completed'))).toEqual(['success']);
  expect(work.calls).toHaveLength(2);
});

async function beginLoading(replica, master) {
  await replica.client.replicaof('127.0.0.1', master.redis.port);
  await until('it to load', async () => (await replica.client.info('persistence')).includes('\nloading:1'));
}

/** A master with a service, and a replica that has its copy and is taking minutes to load it. */
async function startWithLoadingReplica() {
  const [master, replica] = await Promise.all([startProxiedRedis(...REPLICATING), startRedis(...SLOW_TO_LOAD)]);
  await master.redis.client.eval("for key = 1, 20000 do redis.call('SET', key, key) end", 0);
  const service = await startService(master.proxy, { role: 'ingress' });
  await beginLoading(replica, master);
  const create = () => service.api('POST', '/v1/tasks', { targetUrl: 'http://127.0.0.1:9/', delay: 3600 });
  return { master, replica, service, create };
}

test('nothing is accepted that a replica would lack if it were promoted as its copy ends', async () => {
  const { replica, service, create } = await startWithLoadingReplica();
  expect((await create()).status).toBe(503);

  await replica.client.config('SET', 'key-load-delay', '0');
  await readiness(service, 200);
  const { task } = (await create()).json;
  expect(await replica.client.keys(`*:task:${task.id}`)).toHaveLength(1);
});

test('a replica that does not finish its copy is given up, also when it begins again', async () => {
  const { master, replica, service, create } = await startWithLoadingReplica();
  expect((await create()).status).toBe(503);
  const [shard] = await master.redis.client.keys('holdline:*:shard');
  const copy = JSON.parse(await master.redis.client.hget(shard, 'copy'));
  await master.redis.client.hset(shard, 'copy', JSON.stringify({ ...copy, since: copy.since - 60_000 }));
  await readiness(service, 200);

  await replica.process.kill();
  await until('it to be gone', async () => (await master.redis.client.info()).includes('connected_slaves:0'));
  expect((await create()).status).toBe(201);
  await beginLoading(await startRedis(...SLOW_TO_LOAD), master);
  expect((await create()).status).toBe(201);
});

test('a process that starts while a replica is missing waits for it too', async () => {
  const [master, replica] = await startReplicated(1);
  await (await startService(master.proxy, { role: 'ingress' })).process.kill();
  await replica.redis.client.replicaof('NO', 'ONE');
  const service = await startService(master.proxy, { role: 'ingress' });
  expect(service.process.output()).toMatch(/may be taking its place.*Going on without it/s);
});

test('when its address leads to a promoted replica, all connections leave the former master', async () => {
  const [master, replica] = await startReplicated(1);
  const service = await startService(master.proxy);
  // Too large for a batch's reply, so it is read on a connection of its own.
  const body = { targetUrl: (await target(reply(200, 'x'.repeat(3e6)))).url };
  const before = await service.run(body);

  await replica.redis.client.replicaof('NO', 'ONE');
  await readiness(service, 503);
  master.proxy.redisPort = replica.redis.port;
  await until('the new master', async () => (await replica.redis.client.client('LIST')).includes('sub=1'));
  await readiness(service, 200);
  expect((await service.get(before.id)).status).toBe('completed');
  expect((await service.run(body)).result.body).toHaveLength(3e6);
});
