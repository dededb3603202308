import {
  LONG_HELD_SECONDS,
  LONG_LAG_SECONDS,
  MEMORY_CROWDED,
  MEMORY_FULL,
  OLDEST_REDIS_MAJOR,
  type RedisNode,
  type SystemReport,
} from '@holdline/protocol';
import { count, duration, number, percent } from '../output/format.ts';

export interface Check {
  name: string;
  level: 'ok' | 'warn' | 'fail';
  /** What was found, and the remedy unless it is ok. */
  detail: string;
}

type Finding = [level: Check['level'], detail: string];

function named(findings: Record<string, Finding>, suffix = ''): Check[] {
  return Object.entries(findings).map(([name, [level, detail]]) => ({ name: name + suffix, level, detail }));
}

export function checkRedis(masters: RedisNode[]): Check[] {
  return masters.flatMap((node) =>
    named(
      {
        'Redis version': version(node),
        'Redis persistence': persistence(node),
        'Redis eviction': eviction(node),
        'Redis memory': memory(node),
      },
      masters.length > 1 ? ` (${node.address})` : '',
    ),
  );
}

export function checkSystem(report: SystemReport): Check[] {
  return [
    ...checkRedis(report.redis),
    ...named({
      Workers: workers(report),
      Destinations: trouble(report),
      'Oldest pending task': backlog(report),
      History: history(report),
      Webhooks: ['ok', `${number(report.webhooksOwed)} owed`],
      Tasks: ['ok', listCounts(report.tasks) || 'none'],
    }),
  ];
}

function version(node: RedisNode): Finding {
  if (Number.parseInt(node.version, 10) >= OLDEST_REDIS_MAJOR) return ['ok', node.version];
  return ['fail', `${node.version}. Upgrade to ${OLDEST_REDIS_MAJOR} or later.`];
}

function persistence({ risks, replicas }: RedisNode): Finding {
  if (risks.length > 0) return ['warn', risks.join(' ')];
  return ['ok', `append-only file, appendfsync always, ${count(replicas, 'replica')}`];
}

function eviction({ evictionPolicy }: RedisNode): Finding {
  if (evictionPolicy === 'noeviction') return ['ok', evictionPolicy];
  return ['fail', `${evictionPolicy} lets Redis drop tasks. Set maxmemory-policy noeviction.`];
}

function memory({ usedBytes, maxBytes }: RedisNode): Finding {
  const mebibytes = (bytes: number): string => `${number(Math.round(bytes / 2 ** 20))} MiB`;
  if (!maxBytes) {
    return ['warn', `${mebibytes(usedBytes)} used, with no limit. Set maxmemory, so that Holdline can push back.`];
  }
  const share = usedBytes / maxBytes;
  const used = `${mebibytes(usedBytes)} of ${mebibytes(maxBytes)} (${percent(share)})`;
  const remedy = 'Raise maxmemory, add a history or lower HOLDLINE_RETENTION.';
  if (share > MEMORY_FULL) return ['fail', `${used}: new tasks are refused. ${remedy}`];
  if (share > MEMORY_CROWDED) return ['warn', `${used}: new tasks are refused from ${percent(MEMORY_FULL)}. ${remedy}`];
  return ['ok', used];
}

function workers(report: SystemReport): Finding {
  if (report.workers.length === 0)
    return ['fail', 'None is alive, so no task runs. Start holdline serve --role worker.'];
  const calls = report.workers.reduce((sum, worker) => sum + worker.calls, 0);
  const slots = report.workers.reduce((sum, worker) => sum + worker.concurrency, 0);
  const load = `${report.workers.length} alive, ${number(calls)} of ${count(slots, 'slot')} in use`;
  return calls < slots ? ['ok', load] : ['warn', `${load}. Add a worker.`];
}

function trouble({ destinations, held }: SystemReport): Finding {
  const states = listCounts(destinations);
  if (!states) return ['ok', 'all healthy'];
  return ['warn', `${states}, with ${count(held, 'request')} held. See holdline destinations.`];
}

function backlog({ oldestPendingAge }: SystemReport): Finding {
  if (oldestPendingAge === null) return ['ok', 'none'];
  const held = `held back for ${duration(oldestPendingAge)}`;
  if (oldestPendingAge < LONG_HELD_SECONDS) return ['ok', held];
  return ['warn', `${held}. Look for a paused queue (holdline queues) or a slow route (holdline destinations).`];
}

function history({ history }: SystemReport): Finding {
  if (!history) return ['ok', 'none, so Redis keeps every task for its retention'];
  const { error, waiting, lag } = history;
  const behind = waiting > 0 ? `${count(waiting, 'task')} to move, the oldest for ${duration(lag)}` : 'up to date';
  if (error) return ['fail', `${behind}. ${error}`];
  if (lag < LONG_LAG_SECONDS) return ['ok', behind];
  return ['warn', `${behind}. If that does not fall, a worker's log says why; the database's disk may be full.`];
}

/** As in `2 down, 1 paused`, without those of which there are none. */
function listCounts(counts: Record<string, number>): string {
  const present = Object.entries(counts).filter(([, amount]) => amount > 0);
  return present.map(([name, amount]) => `${number(amount)} ${name}`).join(', ');
}
