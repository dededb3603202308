import { Command, InvalidArgumentError, Option } from 'commander';
import { createdAt, isTaskId } from '../packages/engine/src/id.ts';
import { cleanUp } from '../test/support/cleanup.ts';
import { HISTORIES } from '../test/support/history.ts';
import { wrongs } from './ledger.ts';
import type { Load } from './load.ts';
import { type ChaosOptions, type ChaosReport, runChaos } from './run.ts';
import { GUARDS } from './sabotage.ts';
import { soak } from './soak.ts';
import { TOPOLOGIES } from './topologies.ts';

const EXAMPLES_SHOWN = 3;

function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}

function printFault(name: string, { entries, provider }: Load): void {
  console.log(`${process.uptime().toFixed(0).padStart(4)} s  ${provider.announced}/${entries.length} done  ${name}`);
}

/** A task is shown with the second of the run in which it was made, to be found among the faults. */
function example(name: string): string {
  return isTaskId(name) ? `${name} (${((createdAt(name) - performance.timeOrigin) / 1000).toFixed(1)} s)` : name;
}

function printReport(report: ChaosReport): void {
  const row = (name: string, value: number | string, note = ''): void =>
    console.log(`${name.padEnd(30)}${String(value).padStart(8)}  ${note}`.trimEnd());
  console.log();
  row('accepted', report.accepted);
  for (const [name, cases] of Object.entries(report.findings)) {
    const firstAndLast = new Set([...cases.slice(0, EXAMPLES_SHOWN), ...cases.slice(-EXAMPLES_SHOWN)]);
    row(name, cases.length, [...firstAndLast].map(example).join(' '));
  }
  row('attempts interrupted, retried', report.interruptedAttempts);
  row('webhooks repeated', report.repeatedWebhooks);
  row('longest recovery', `${(report.longestRecoveryMs / 1000).toFixed(1)} s`);
}

async function chaos(options: ChaosOptions): Promise<void> {
  const report = await runChaos({ ...options, onFault: printFault });
  printReport(report);
  const isClean = Object.keys(wrongs(report)).length === 0;
  const { seed, faults, troubles, topology, history } = options;
  const run = `seed ${seed}, ${faults} faults, ${troubles} troubles, ${topology}, history ${history}, ${process.uptime().toFixed(0)} s`;
  console.log(`\n${isClean ? 'Clean' : 'NOT CLEAN'}: ${run}`);
  process.exitCode = isClean ? 0 : 1;
}

const options = new Command('npm run chaos --')
  .description(
    'Runs mixed tasks while killing, freezing and cutting off Holdline, its stores and the provider, then accounts for each.',
  )
  .option('--seed <number>', 'decides the tasks and the faults', wholeNumber, 1)
  .option('--tasks <count>', 'how many tasks', wholeNumber, 100_000)
  .option('--faults <count>', 'how many faults', wholeNumber, 60)
  .option('--troubles <count>', 'how often the provider or the webhook receiver is in trouble', wholeNumber, 7)
  .option('--trouble-seconds <seconds>', 'the longest trouble, and the longest calm before one', wholeNumber, 20)
  .addOption(
    new Option('--topology <name>', 'one Redis, a master with two replicas, or three with one each')
      .choices(Object.keys(TOPOLOGIES))
      .default('single'),
  )
  .addOption(
    new Option('--history <database>', 'where settled tasks go').choices(Object.keys(HISTORIES)).default('sqlite'),
  )
  .addOption(new Option('--without <guard>', 'take a guard out, to see the run fail').choices(Object.keys(GUARDS)))
  .option('--soak', 'no faults and a short retention; print the memory in use')
  .parse()
  .opts<ChaosOptions & { soak?: true }>();

const abandon = (): Promise<never> => cleanUp().then(() => process.exit(1));
// A frozen process would outlive a Ctrl-C.
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, abandon);
// A fault runs beside the load, so nothing awaits it at the moment that it fails.
process.on('unhandledRejection', (error) => {
  console.error(error);
  void abandon();
});

try {
  await (options.soak ? soak(options.seed, options.tasks) : chaos(options));
} finally {
  await cleanUp();
}
