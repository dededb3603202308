import type { SystemReport } from '@holdline/protocol';
import type { HistoryKind } from '../test/support/history.ts';
import { leftoversOfWork } from '../test/support/leftovers.ts';
import { until } from '../test/support/wait.ts';
import { type Fault, Faults, faultsOfServices } from './faults.ts';
import { faultsOfHistory } from './history-faults.ts';
import { KINDS, LATE_KINDS } from './kinds.ts';
import { drawUpLedger, type Ledger } from './ledger.ts';
import { Load } from './load.ts';
import { Random } from './random.ts';
import { faultsOfRedis } from './redis-faults.ts';
import { type Rig, startRig } from './rig.ts';
import { watchRoles } from './roles.ts';
import { type Guard, without } from './sabotage.ts';
import { endSchedules, startSchedules } from './sequence.ts';
import type { Topology } from './topologies.ts';
import { troublesOf } from './troubles.ts';

/** Each round has one fault and an equal share of the tasks, and lasts at least this long. */
const ROUND_MS = 1500;
/** Each replica's copy takes longer as Redis grows, and the faults can keep the move to the history from running. */
const MOST_UNMOVED = 25_000;
const CATCH_UP_MS = 300_000;
/** Looking waits for Redis, so it is done seldom, and faults still overlap. */
const LOOK_EVERY_ROUNDS = 10;

export interface ChaosOptions {
  seed: number;
  tasks: number;
  faults: number;
  /** How often the provider or the webhook receiver is in trouble, meanwhile. */
  troubles: number;
  /** The longest trouble, and the longest calm before one. */
  troubleSeconds: number;
  topology: Topology;
  history: HistoryKind;
  without?: Guard;
  onFault?(name: string, load: Load): void;
}

export interface ChaosReport extends Ledger {
  findings: Ledger['findings'] & Record<'never moved' | 'keys left in Redis', string[]>;
}

async function countUnmoved({ caller }: Load): Promise<number> {
  const { history }: SystemReport = (await caller.insist('GET', '/v1/system')).json;
  return history?.waiting ?? 0;
}

async function addTasksUnderFaults(rig: Rig, load: Load, options: ChaosOptions): Promise<void> {
  const { seed, tasks } = options;
  const burst: Fault = { name: 'large payloads', victim: load, strike: (severity) => load.addLarge(severity) };
  const faults = new Faults(new Random(seed, 'faults'), (random) => [
    ...faultsOfServices(rig),
    ...faultsOfRedis(rig.store, random.pick(rig.store.sets)),
    ...faultsOfHistory(rig),
    burst,
  ]);
  for (let left = options.faults; left > 0; left--) {
    if (left % LOOK_EVERY_ROUNDS === 0)
      await until('the move to catch up', async () => (await countUnmoved(load)) <= MOST_UNMOVED, CATCH_UP_MS);
    await Promise.all([
      load.add(Math.ceil((tasks - load.entries.length) / left), ROUND_MS),
      faults.strikeNext(ROUND_MS).then((name) => options.onFault?.(name, load)),
    ]);
  }
  await load.add(tasks - load.entries.length);
  await Promise.all([endSchedules(load), load.closeGroups()]);
  await faults.over();
}

async function makeTrouble(load: Load, options: ChaosOptions): Promise<void> {
  const longestMs = options.troubleSeconds * 1000;
  const troubles = new Faults(new Random(options.seed, 'troubles'), () => troublesOf(load.provider, longestMs));
  for (let left = options.troubles; left > 0; left--) {
    const name = await troubles.strikeNext(longestMs);
    options.onFault?.(name, load);
  }
  await troubles.over();
}

async function neverMoved(load: Load): Promise<string[]> {
  const find = async (): Promise<string[]> => {
    const unmoved = await countUnmoved(load);
    return unmoved > 0 ? [`${unmoved} tasks`] : [];
  };
  return until('the last move', async () => (await find()).length === 0 && [], 30_000).catch(find);
}

/** The caller cleans up. */
export async function runChaos(options: ChaosOptions): Promise<ChaosReport> {
  const rig = await startRig(options.topology, options.history, options.without ? without(options.without) : {});
  const kinds = Object.values({ ...KINDS, ...LATE_KINDS });
  const load = await Load.start([rig.services.ingress, rig.services['ingress,worker']], options.seed, kinds);
  for (const [index, set] of rig.store.sets.entries())
    void watchRoles(set, (roles) => options.onFault?.(`  Redis ${index}: ${roles}`, load));
  await startSchedules(load);
  await Promise.all([addTasksUnderFaults(rig, load, options), makeTrouble(load, options)]);
  await load.settle();
  const ledger = await drawUpLedger(load);
  const unmoved = await neverMoved(load);
  const masters = await Promise.all(rig.store.sets.map(rig.store.masterOf));
  const leftovers = await leftoversOfWork(...masters.map(({ redis }) => redis));
  return { ...ledger, findings: { ...ledger.findings, 'never moved': unmoved, 'keys left in Redis': leftovers } };
}
