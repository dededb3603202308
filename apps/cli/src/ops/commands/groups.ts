import type { Command } from 'commander';
import { subcommands } from './action.ts';

export function addGroupCommands(program: Command): void {
  const groups = program.command('groups').description('count the tasks of a batch, and hear when all have ended');
  const add = subcommands(groups, () => import('../groups.ts'));

  add('list', 'list groups, with their counts', 'listGroups');
  add('get <name>', "show a group's counts", 'getGroup');
  add('close <name>', 'take no more tasks in a group', 'closeGroup').option(
    '--on-complete-url <url>',
    'where to send group.ended, once all its tasks have ended',
  );
  add('watch <name>', 'follow a group until it is closed and has ended; exit 0 only if all completed', 'watchGroup');
}
