import { Command } from 'commander';
import manifest from '../../../package.json' with { type: 'json' };
import { addDestinationCommands } from './ops/commands/destinations.ts';
import { addGroupCommands } from './ops/commands/groups.ts';
import { addOverviewCommands } from './ops/commands/overview.ts';
import { addProviderCommands } from './ops/commands/providers.ts';
import { addQueueCommands } from './ops/commands/queues.ts';
import { addReplayCommands } from './ops/commands/replays.ts';
import { addScheduleCommands } from './ops/commands/schedules.ts';
import { addTaskCommands } from './ops/commands/tasks.ts';

const CONNECTION_HELP = `
Commands that talk to Holdline read HOLDLINE_URL and HOLDLINE_API_KEY.
In the folder where holdline local runs, they need neither.`;

/** Ends the process itself, since a connection to a Redis that is away would keep it alive. */
async function runService(run: () => Promise<void>): Promise<void> {
  const { StartupError } = await import('@holdline/core');
  try {
    await run();
  } catch (error) {
    if (!(error instanceof StartupError)) throw error;
    console.error(error.message);
    process.exit(1);
  }
  process.exit(0);
}

const program = new Command('holdline')
  .description('Makes slow or unreliable HTTP calls for your application.')
  .version(manifest.version)
  .showHelpAfterError('(add --help for the usage)')
  .addHelpText('after', CONNECTION_HELP);

program
  .command('local')
  .description('run everything on this machine, with no settings')
  .action(async () => {
    const { local } = await import('./local/local.ts');
    await runService(() => local(process.env));
  });

program
  .command('serve')
  .description('run Holdline in production, on the Redis at REDIS_URL')
  .option('--role <roles>', 'any of ingress, worker and dashboard, comma-separated', 'ingress,worker,dashboard')
  .action(async ({ role }: { role: string }) => {
    const { serve } = await import('./serve/serve.ts');
    await runService(() => serve({ roles: role, env: process.env }));
  });

addTaskCommands(program);
addScheduleCommands(program);
addGroupCommands(program);
addReplayCommands(program);
addProviderCommands(program);
addQueueCommands(program);
addDestinationCommands(program);
addOverviewCommands(program);

await program.parseAsync();
