import { setTimeout as pause } from 'node:timers/promises';
import { cleanUp } from '../../test/support/cleanup.ts';
import { startRedis } from '../../test/support/redis.ts';
import { type Service, startService } from '../../test/support/service.ts';
import { times, until } from '../../test/support/wait.ts';
import { withTaskApi } from '../contenders.ts';
import { median, metric, millisecondsOf, percentile, printTable, redisCpuSeconds, typicalMs } from '../figures.ts';
import { fill } from '../fill.ts';
import { flood, startSink } from '../wire.ts';
import { Receiver, throughput } from '../workload.ts';
import { PLAIN } from './peers.ts';

type Row = [what: string, figure: number];
type Redis = Awaited<ReturnType<typeof startRedis>>;

const SCHEDULES = 10_000;
const QUIET_SECONDS = 10;
const ROUNDS = 5;

/** Counts the calls to a new origin, and keeps their times. */
async function startTarget(): Promise<{ origin: string; times: number[] }> {
  const arrivals: number[] = [];
  return {
    origin: await startSink(() => void arrivals.push(performance.timeOrigin + performance.now())),
    times: arrivals,
  };
}

async function cpuShare(service: Service, redis: Redis): Promise<number> {
  const seconds = async (): Promise<number> =>
    metric((await service.api('GET', '/metrics')).text, 'process_cpu_seconds_total') +
    (await redisCpuSeconds(redis.client));
  const before = await seconds();
  await pause(QUIET_SECONDS * 1000);
  return (((await seconds()) - before) / QUIET_SECONDS) * 100;
}

async function schedules(service: Service, redis: Redis): Promise<Row[]> {
  const target = await startTarget();
  const instant = new Date(Math.ceil(Date.now() / 1000) * 1000 + 40_000);
  const cron = `${instant.getUTCSeconds()} ${instant.getUTCMinutes()} ${instant.getUTCHours()} * * *`;
  const names = times(SCHEDULES, (index) => `customer-${index}`);
  const putMs = await millisecondsOf(() =>
    Promise.all(
      times(32, async () => {
        for (let name = names.pop(); name; name = names.pop()) {
          await service.api('PUT', `/v1/schedules/${name}`, {
            cron,
            task: { targetUrl: `${target.origin}/digest?for=${name}` },
          });
        }
      }),
    ),
  );
  await pause(instant.getTime() - Date.now() - (QUIET_SECONDS + 2) * 1000);
  const between = await cpuShare(service, redis);
  await until('all runs', () => target.times.length === SCHEDULES, 120_000);
  return [
    ['Schedules put a second', (SCHEDULES * 1000) / putMs],
    [
      '10,000 schedules due at once: the last call starts after, ms',
      (target.times.at(-1) as number) - instant.getTime(),
    ],
    ['10,000 schedules that are not due: Holdline and Redis, % of a core', between],
    ['A page of 100 schedules, ms', await typicalMs(9, () => service.api('GET', '/v1/schedules'))],
  ];
}

async function replacing(service: Service): Promise<Row[]> {
  const target = await startTarget();
  const rate = async (count: number, fields: object): Promise<number> => {
    const body = JSON.stringify({ targetUrl: `${target.origin}/reindex`, payload: { id: 7 }, ...fields });
    return (
      (count * 1000) / (await millisecondsOf(() => flood(service.port, count, 64, () => ({ path: '/v1/tasks', body }))))
    );
  };
  const shares: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    shares.push((await rate(5000, { delay: 3600, replaceKey: 'often' })) / (await rate(5000, { delay: 3600 })));
  }
  await rate(1000, { delay: 1, replaceKey: 'burst' });
  await pause(3000);
  return [
    ['Calls that 1,000 edits in a burst make', target.times.length],
    ['Creates with one `replaceKey`, % of the rate of plain ones', median(shares) * 100],
  ];
}

async function followUps(service: Service): Promise<Row[]> {
  const target = await startTarget();
  const completed = { targetUrl: `${target.origin}/ship`, queue: 'ship', fill: { 'payload.paid': 'result.body.ok' } };
  const gaps: number[] = [];
  for (let sample = 0; sample < 300; sample++) {
    await service.create({ targetUrl: `${target.origin}/charge`, next: { completed } });
    await until('both calls', () => target.times.length === 2);
    const [first = 0, second = 0] = target.times.splice(0);
    gaps.push(second - first);
  }
  return [
    ["From a call to its follow-up's, idle, p50 ms", median(gaps)],
    ['The same, p99 ms', percentile(gaps, 0.99)],
  ];
}

async function groups(service: Service): Promise<Row[]> {
  const [receiver, contender] = [await Receiver.start(), withTaskApi('Holdline', service.port)];
  const grouped = { ...PLAIN, shape: () => ({ group: 'sync' }) };
  await throughput(contender, receiver, { ...grouped, count: 3000 });
  const shares: number[] = [];
  for (let round = 0; round < 2 * ROUNDS - 1; round++) {
    const rates = new Map<object, number>();
    for (const workload of round % 2 ? [PLAIN, grouped] : [grouped, PLAIN]) {
      rates.set(workload, await throughput(contender, receiver, workload));
    }
    shares.push((rates.get(grouped) as number) / (rates.get(PLAIN) as number));
  }
  const rows: Row[] = [['Tasks in a group, % of the throughput of plain ones', median(shares) * 100]];
  for (const size of [10, 100_000]) {
    await fill(service, size, () => ({ targetUrl: 'http://127.0.0.1:9/', delay: 3600, group: `of-${size}` }));
    const ms = await typicalMs(99, () => service.api('GET', `/v1/groups/of-${size}`));
    rows.push([`Reading a group of ${size.toLocaleString('en-US')}, ms`, ms]);
  }
  return rows;
}

/** Each on a service of its own. With several shards, most follow-ups in a queue are made on another. */
export async function measureSequence(): Promise<void> {
  const columns: Row[][] = [];
  for (const shards of [1, 4]) {
    const rows: Row[] = [];
    for (const measure of [schedules, replacing, followUps, groups]) {
      const redis = await startRedis();
      rows.push(...(await measure(await startService(redis, { env: { HOLDLINE_SHARDS: `${shards}` } }), redis)));
      await cleanUp();
    }
    columns.push(rows);
  }
  const [one = [], four = []] = columns;
  printTable(
    ['What', '1 shard', '4 shards'],
    one.map((row, index) => [...row, four[index]?.[1] ?? '']),
  );
}
