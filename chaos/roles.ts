// Tells who is a master, and how its replicas stand. Sentinels and Clusters also fail over unasked, so the faults alone do
// not explain a ledger.
import { setTimeout as pause } from 'node:timers/promises';
import { onCleanup } from '../test/support/cleanup.ts';
import type { ReplicaSet } from './topologies.ts';

const LOOK_EVERY_MS = 100;
const PATIENCE_MS = 1000;

function describeReplicas(report: string): string {
  const replicas = Array.from(report.matchAll(/state=(\w+),offset=(\d+),lag=(-?\d+)/g), ([, state, offset, lag]) => {
    if (state !== 'online') return 'copying';
    return offset === '0' ? 'loading' : Number(lag) > 2 ? 'silent' : 'online';
  });
  return replicas.join(', ') || 'none';
}

async function describeSet(set: ReplicaSet): Promise<string> {
  const reports = await Promise.all(
    set.map(({ redis }) => Promise.race([redis.client.info('replication').catch(() => ''), pause(PATIENCE_MS, '')])),
  );
  const masters = reports.flatMap((report, node) =>
    report.includes('role:master') ? `master ${node}, replicas ${describeReplicas(report)}` : [],
  );
  return masters.join('; ') || 'no master answers';
}

/** Calls back at each change, until the run is cleaned up. */
export async function watchRoles(set: ReplicaSet, onChange: (description: string) => void): Promise<void> {
  let isWatching = set.length > 1;
  onCleanup(() => {
    isWatching = false;
  });
  for (let last = ''; isWatching; await pause(LOOK_EVERY_MS)) {
    const description = await describeSet(set);
    if (isWatching && description !== last) onChange(description);
    last = description;
  }
}
