import type { Command } from 'commander';
import { remark } from '../output/print.ts';
import { jsonOption } from './options.ts';

/** Known by name, since importing the SDK's class would load got for every command. */
const EXPLAINED_ERRORS = ['CommandError', 'HoldlineError'];

/** A commander action whose code is loaded only when it runs, so that each command starts quickly. */
export function lazily(load: () => Promise<(...args: never[]) => unknown>): (...args: unknown[]) => Promise<void> {
  return async (...args) => {
    process.stdout.on('error', endAtClosedPipe);
    try {
      await (await load())(...(args as never[]));
    } catch (error) {
      if (!(error instanceof Error && EXPLAINED_ERRORS.includes(error.name))) throw error;
      remark(`error: ${error.message}`);
      process.exitCode = 1;
    }
  };
}

/** Gives a way to add commands that take `--json` and run a function of one module. `list` is the default. */
export function subcommands<Name extends string>(
  parent: Command,
  load: () => Promise<Record<Name, (...args: never[]) => unknown>>,
): (usage: string, description: string, action: Name) => Command {
  return (usage, description, action) =>
    parent
      .command(usage, { isDefault: usage === 'list' })
      .description(description)
      .addOption(jsonOption())
      .action(lazily(async () => (await load())[action]));
}

/** A reader such as `head` that has had enough is no failure. */
function endAtClosedPipe(error: NodeJS.ErrnoException): void {
  if (error.code !== 'EPIPE') throw error;
  process.exit();
}
