import { leftoversOfWork } from '../test/support/leftovers.ts';
import { Faults } from './faults.ts';
import { drawUpLedger, type Ledger } from './ledger.ts';
import { Load } from './load.ts';
import { startRig, type Topology } from './rig.ts';
import { type Guard, without } from './sabotage.ts';

/** Each round has one fault and an equal share of the tasks, and lasts at least this long. */
const ROUND_MS = 1500;

export interface ChaosOptions {
  seed: number;
  tasks: number;
  faults: number;
  topology: Topology;
  without?: Guard;
  onFault?(name: string, load: Load): void;
}

export interface ChaosReport extends Ledger {
  findings: Ledger['findings'] & { 'keys left in Redis': string[] };
}

/** The caller cleans up. */
export async function runChaos(options: ChaosOptions): Promise<ChaosReport> {
  const { seed, tasks } = options;
  const rig = await startRig(options.topology, options.without ? without(options.without) : {});
  const load = await Load.start([rig.services.ingress, rig.services['ingress,worker']], seed);
  const faults = new Faults(rig, seed);
  for (let left = options.faults; left > 0; left--) {
    await Promise.all([
      load.add(Math.ceil((tasks - load.entries.length) / left), ROUND_MS),
      faults.strikeNext(ROUND_MS).then((name) => options.onFault?.(name, load)),
    ]);
  }
  await load.add(tasks - load.entries.length);
  await faults.over();
  await load.settle();
  const ledger = await drawUpLedger(load);
  const leftovers = await leftoversOfWork(...rig.nodes.map(({ redis }) => redis));
  return { ...ledger, findings: { ...ledger.findings, 'keys left in Redis': leftovers } };
}
