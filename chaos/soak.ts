import { leftoversOfTasks } from '../test/support/leftovers.ts';
import { startRedis, type TestRedis } from '../test/support/redis.ts';
import { type Service, startService } from '../test/support/service.ts';
import { until } from '../test/support/wait.ts';
import { Load } from './load.ts';

const SAMPLES = 10;
const STRIDE = 500;
/** The load waits while this many tasks are unannounced, so that a backlog is not taken for a leak. */
const MOST_OPEN = 4000;

const megabytes = (bytes = ''): string => `${(Number(bytes) / 1e6).toFixed(1)} MB`;

async function measure(service: Service, redis: TestRedis): Promise<string> {
  const { text } = await service.api('GET', '/metrics');
  const resident = /^process_resident_memory_bytes (\d+)/m.exec(text)?.[1];
  const used = /^used_memory:(\d+)/m.exec(await redis.client.info('memory'))?.[1];
  return `process ${megabytes(resident)}, Redis ${megabytes(used)} in ${await redis.client.dbsize()} keys`;
}

/** Runs tasks with a short retention and no faults, and prints the memory in use. Throws if a key is left behind. */
export async function soak(seed: number, tasks: number): Promise<void> {
  const redis = await startRedis();
  const service = await startService(redis, { env: { HOLDLINE_RETENTION: '5', HOLDLINE_LOG_LEVEL: 'error' } });
  const load = await Load.start([service], seed);
  console.log(`At the start: ${await measure(service, redis)}`);
  for (let sample = 1; sample <= SAMPLES; sample++) {
    while (load.entries.length < (tasks * sample) / SAMPLES) {
      await load.add(STRIDE);
      await until('the backlog to shrink', () => load.entries.length - load.provider.announced < MOST_OPEN);
    }
    console.log(`After ${load.entries.length} tasks: ${await measure(service, redis)}`);
  }
  await load.settle();
  const leftovers = await leftoversOfTasks(redis);
  if (leftovers.length > 0) throw new Error(`Retention left ${leftovers.length} keys, such as ${leftovers[0]}`);
  console.log(`After retention: ${await measure(service, redis)}`);
}
