import { cpus } from 'node:os';
import { Argument, Command } from 'commander';
import { cleanUp } from '../test/support/cleanup.ts';
import { measureBounds } from './scenarios/bounds.ts';
import { measureDashboard } from './scenarios/dashboard.ts';
import { measureFeatures } from './scenarios/features.ts';
import { measureMoveLatency, measureMoveThroughput, measureSearch } from './scenarios/history.ts';
import { measureInterfaces } from './scenarios/interfaces.ts';
import { measureIsolation, measureOpenCalls } from './scenarios/isolation.ts';
import { compareLatency, compareThroughput } from './scenarios/peers.ts';
import { measureReplicas } from './scenarios/replicas.ts';
import { measureSequence } from './scenarios/sequence.ts';
import { measureCost, measureGrowth } from './scenarios/size.ts';

const SCENARIOS: Record<string, (options: { chart?: string; only?: string }) => Promise<void>> = {
  throughput: compareThroughput,
  latency: compareLatency,
  isolation: measureIsolation,
  'open-calls': measureOpenCalls,
  bounds: measureBounds,
  replicas: measureReplicas,
  cost: measureCost,
  growth: measureGrowth,
  interfaces: measureInterfaces,
  features: measureFeatures,
  dashboard: measureDashboard,
  sequence: measureSequence,
  search: measureSearch,
  'move-throughput': measureMoveThroughput,
  'move-latency': measureMoveLatency,
};

const program = new Command('npm run bench --')
  .description('Measures Holdline on loopback, and prints the tables of docs/performance.md. Run nothing beside it.')
  .addArgument(new Argument('[scenarios...]', 'all of them by default').choices(Object.keys(SCENARIOS)))
  .option('--chart <file>', 'also draw the throughput as SVG')
  .option('--only <text>', 'of the bounds or the search, only the loads or stores whose name has this text')
  .parse();

process.once('SIGINT', () => cleanUp().finally(() => process.exit(130)));
console.log(`${cpus().length} cores of ${cpus()[0]?.model}, Node ${process.versions.node}\n`);
for (const name of program.args.length > 0 ? program.args : Object.keys(SCENARIOS)) {
  await SCENARIOS[name]?.(program.opts()).finally(cleanUp);
}
