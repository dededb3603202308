import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from './cleanup.ts';
import { freePort, launch, type Running } from './processes.ts';
import { REDIS_SERVER, startRedis, type TestRedis } from './redis.ts';
import { times, until } from './wait.ts';

const MASTER_NAME = 'holdline';
const SENTINELS = 3;

export interface TestSentinels {
  /** Lists every Sentinel. */
  url: string;
  env: NodeJS.ProcessEnv;
  replica: TestRedis;
}

async function startReplica(master: TestRedis): Promise<TestRedis> {
  await master.client.config('SET', 'repl-diskless-sync-delay', '0');
  const replica = await startRedis('--replicaof', '127.0.0.1', `${master.port}`, '--replica-announce-ip', '127.0.0.1');
  await until('the replica to catch up', async () => (await replica.client.info()).includes('master_link_status:up'));
  return replica;
}

async function startSentinel(master: TestRedis): Promise<{ url: string; process: Running }> {
  const port = await freePort();
  const folder = scratchFolder();
  const file = join(folder, 'sentinel.conf');
  const lines = [
    'bind 127.0.0.1',
    `port ${port}`,
    `dir "${folder}"`,
    'sentinel announce-ip 127.0.0.1',
    `sentinel monitor ${MASTER_NAME} 127.0.0.1 ${master.port} 2`,
    `sentinel down-after-milliseconds ${MASTER_NAME} 2000`,
    `sentinel failover-timeout ${MASTER_NAME} 4000`,
  ];
  writeFileSync(file, `${lines.join('\n')}\n`);
  return { url: `redis://127.0.0.1:${port}`, process: launch(REDIS_SERVER, [file, '--sentinel']) };
}

/** Gives a running Redis a replica and three Sentinels, and waits until they could fail over. */
export async function addSentinels(master: TestRedis): Promise<TestSentinels> {
  const replica = await startReplica(master);
  const sentinels = await Promise.all(times(SENTINELS, () => startSentinel(master)));
  for (const { process } of sentinels) {
    await until(
      () => `a Sentinel to find the others; it printed: ${process.output()}`,
      () => /\+(slave|replica) /.test(process.output()) && process.output().split('+sentinel ').length >= SENTINELS,
    );
  }
  return { url: sentinels.map(({ url }) => url).join(), env: { HOLDLINE_SENTINEL_MASTER: MASTER_NAME }, replica };
}
