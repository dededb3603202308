// The moves that docs/scaling.md describes.
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import { cleanUp } from '../support/cleanup.ts';
import { formCluster, SLOTS, startClusterNode } from '../support/cluster.ts';
import { startRedis } from '../support/redis.ts';
import { addSentinels } from '../support/sentinel.ts';
import { startService } from '../support/service.ts';
import { target } from '../support/target.ts';
import { times } from '../support/wait.ts';

afterEach(cleanUp);

const SHARDS = { HOLDLINE_SHARDS: '3' };

/** A single Redis with work of every shard under way, and the way to check that work in its new home. */
async function redisInUse() {
  const redis = await startRedis();
  const old = await startService(redis, { env: SHARDS });
  const [work, hook] = [await target(), await target()];
  const body = { targetUrl: work.url, onCompleteUrl: hook.url, waitForSignal: true };
  const keyed = (index) => ({ 'idempotency-key': `order-${index}` });
  const waiting = await Promise.all(times(12, (index) => old.create(body, keyed(index))));
  for (const { task } of waiting) await old.reaches(task.id, 'waiting');
  await old.api('POST', '/v1/queues/line/pause');
  const held = await old.create({ targetUrl: work.url, queue: 'line', delay: 1 });
  old.process.signal('SIGTERM');
  await old.process.exited;

  const expectAllThere = async (service) => {
    for (const [index, { task, signalToken }] of waiting.entries()) {
      expect((await service.api('POST', '/v1/tasks', body, keyed(index))).json.task.id).toBe(task.id);
      expect((await service.signal(signalToken, { status: 'completed' })).status).toBe(200);
    }
    await hook.called(waiting.length);
    await service.api('POST', '/v1/queues/line/resume');
    await service.reaches(held.task.id, 'completed');
  };
  return { redis, expectAllThere };
}

async function moveSlot(slot, from, to) {
  const [source, destination] = [from.redis.client, to.redis.client];
  const [sourceId, destinationId] = [await source.cluster('MYID'), await destination.cluster('MYID')];
  await destination.cluster('SETSLOT', slot, 'IMPORTING', sourceId);
  await source.cluster('SETSLOT', slot, 'MIGRATING', destinationId);
  const keys = await source.cluster('GETKEYSINSLOT', slot, 1000);
  await source.call('MIGRATE', '127.0.0.1', to.redis.port, '', 0, 10_000, 'KEYS', ...keys);
  for (const client of [destination, source]) await client.cluster('SETSLOT', slot, 'NODE', destinationId);
}

test('a single Redis becomes the master under Sentinel', async () => {
  const { redis, expectAllThere } = await redisInUse();
  const { url, env } = await addSentinels(redis);
  await expectAllThere(await startService({ url }, { env: { ...env, ...SHARDS } }));
});

test('a single Redis becomes the first node of a Cluster, and hands shards to the others', async () => {
  const { redis, expectAllThere } = await redisInUse();
  const nodes = await Promise.all(times(3, startClusterNode));
  const [first, ...others] = nodes;
  await Promise.all([redis.process.kill(), first.redis.process.kill()]);
  const data = ({ folder }) => join(folder, 'appendonlydir');
  rmSync(data(first.redis), { recursive: true });
  cpSync(data(redis), data(first.redis), { recursive: true });
  await first.redis.start();

  // It has claimed the slots that hold keys. This is what `redis-cli --cluster fix` and `rebalance` go on to do.
  const { client } = first.redis;
  const used = (await client.cluster('SLOTS')).map(([slot]) => slot);
  await client.cluster('ADDSLOTS', ...times(SLOTS, (slot) => slot).filter((slot) => !used.includes(slot)));
  const cluster = await formCluster(nodes);
  for (const [index, slot] of used.slice(1).entries()) await moveSlot(slot, first, others[index % others.length]);

  await expectAllThere(await startService(cluster, { env: SHARDS }));
  for (const node of nodes) expect(await node.redis.client.dbsize()).toBeGreaterThan(0);
});
