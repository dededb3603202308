import type { TestRedis } from './redis.ts';
import { until } from './wait.ts';

/** What an idle service keeps however many tasks it has run. Statistics, health and a dead worker's reservations expire. */
const STANDING =
  /^(format|encryption|secrets|provider-names|shard|workers|destinations?(:.*)?|health:.*|holds|outages|past-outage:.*|announced|announcements|reservations|samples:\d+|timer-groups|timer-group:health|\w+:(meta|id|events|marker|stalled-check|stalled)|(call|webhook):active)$/;
/** What it keeps of ended tasks until their retention is up. */
const RETAINED =
  /^(task:|restoring:|index:in-history:|(idempotency|settled|expiries|replays|replays:closed|groups|group-names|group-reviews)$|index:(completed|failed|timeout|cancelled|terms|webhook:(delivered|failed))$)/;
const LEASE = /^(call|webhook):\d+(:lock)?$/;

async function keysBeyondIdle({ client }: TestRedis, isExpected: (name: string) => boolean): Promise<string[]> {
  const keys = new Set<string>();
  for await (const some of client.scanStream({ count: 10_000 })) for (const key of some) keys.add(key);
  return [...keys].filter((key) => {
    const name = key.replace(/^holdline:(\{\w+\}:)?/, '');
    // A live worker keeps a locked job while it is idle.
    if (LEASE.test(name)) return !keys.has(key.endsWith(':lock') ? key : `${key}:lock`);
    return !(STANDING.test(name) || isExpected(name));
  });
}

/** Gives the service time to tidy up: a dead worker's idle job, for one, goes only after its lock has run out. */
function lasting(servers: TestRedis[], isExpected: (name: string) => boolean): Promise<string[]> {
  const find = async (): Promise<string[]> =>
    (await Promise.all(servers.map((redis) => keysBeyondIdle(redis, isExpected)))).flat();
  return until('Redis to be tidy', async () => (await find()).length === 0 && []).catch(find);
}

/** The keys that should not be there once all tasks have ended: limiters, sets of requests in flight, timers, jobs and so on. */
export function leftoversOfWork(...servers: TestRedis[]): Promise<string[]> {
  return lasting(servers, (name) => RETAINED.test(name));
}

/** The keys that should not be there once retention has passed too. */
export function leftoversOfTasks(...servers: TestRedis[]): Promise<string[]> {
  return lasting(servers, () => false);
}
