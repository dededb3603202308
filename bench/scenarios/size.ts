import { setTimeout as pause } from 'node:timers/promises';
import { cleanUp } from '../../test/support/cleanup.ts';
import { startRedis } from '../../test/support/redis.ts';
import { type Service, startService } from '../../test/support/service.ts';
import { withTaskApi } from '../contenders.ts';
import { metric, printTable, redisCpuSeconds, redisInfo, typicalMs } from '../figures.ts';
import { fill, reach } from '../fill.ts';
import { startSink } from '../wire.ts';
import { payloadText, Receiver, throughput } from '../workload.ts';
import { idleCpu } from './isolation.ts';
import { PLAIN } from './peers.ts';

const SIZES = [10_000, 100_000, 1_000_000];
const SAMPLES = 200;

async function expectOk(service: Service, method: string, path: string, body?: object): Promise<void> {
  const { status, text } = await service.api(method, path, body);
  if (status !== 200) throw new Error(`${method} ${path} answered ${status} ${text.slice(0, 200)}`);
}

/** Waiting tasks pile up, and the same requests are timed at each size. */
export async function measureGrowth(): Promise<void> {
  const redis = await startRedis();
  const service = await startService(redis);
  const origin = await startSink(() => undefined);
  const payload = JSON.parse(payloadText(200));
  const task = {
    targetUrl: `${origin}/work`,
    onCompleteUrl: `${origin}/done`,
    waitForSignal: true,
    maxWaitTime: 86_400,
    payload,
  };
  const rows: number[][] = [];
  let waiting = 0;
  for (const size of SIZES) {
    const last = await fill(service, size - waiting, () => task);
    await reach(service, 'waiting', size);
    // A rewrite of the append-only file would be timed along with the requests.
    while (await redisInfo(redis.client, 'aof_rewrite_in_progress')) await pause(100);
    const bytes = await redisInfo(redis.client, 'used_memory');
    const cpu = await idleCpu(service, () => redisCpuSeconds(redis.client));
    const time = (method: string, path: (run: number) => string, body?: object): Promise<number> =>
      typicalMs(SAMPLES, (run) => expectOk(service, method, path(run), body));
    rows.push([
      size,
      bytes / 1e6,
      cpu,
      await time('GET', (run) => `/v1/tasks/${last[run]?.task.id}`),
      await time('GET', () => '/v1/tasks?status=waiting'),
      await time('POST', (run) => `/v1/signals/${last[run]?.signalToken}`, { status: 'completed' }),
      await time('POST', (run) => `/v1/tasks/${last[SAMPLES + run]?.task.id}/cancel`),
      await time('GET', () => '/dashboard/api/queues?activeQueue=tasks&status=latest'),
    ]);
    waiting = size - 2 * SAMPLES;
  }
  const timed = ['Get', 'List', 'Signal', 'Cancel', 'Dashboard'].map((name) => `${name} ms`);
  printTable(['Waiting tasks', 'Redis MB', 'CPU at rest, % of a core', ...timed], rows);
}

/** What one task costs, on one Redis, by the number of shards. */
export async function measureCost(): Promise<void> {
  const workload = { ...PLAIN, count: 40_000 };
  const rows: number[][] = [];
  for (const shards of [1, 4, 16]) {
    const redis = await startRedis();
    const service = await startService(redis, { env: { HOLDLINE_SHARDS: `${shards}` } });
    const [contender, receiver] = [withTaskApi('Holdline', service.port), await Receiver.start()];
    const totals = async (): Promise<number[]> => [
      (await redisCpuSeconds(redis.client)) * 1e6,
      metric((await service.api('GET', '/metrics')).text, 'process_cpu_seconds_total') * 1e6,
      await redisInfo(redis.client, 'used_memory'),
    ];
    await throughput(contender, receiver, PLAIN);
    const before = await totals();
    const rate = await throughput(contender, receiver, workload);
    rows.push([
      shards,
      rate,
      ...(await totals()).map((total, index) => (total - (before[index] as number)) / workload.count),
    ]);
    await cleanUp();
  }
  printTable(['Shards', 'Tasks a second', 'Redis µs a task', 'Node µs a task', 'Redis bytes an ended task'], rows);
}
