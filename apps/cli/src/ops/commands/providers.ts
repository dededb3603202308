import type { Command } from 'commander';
import { subcommands } from './action.ts';

export function addProviderCommands(program: Command): void {
  const providers = program.command('providers').description("set outside services' origins, credentials and events");
  const add = subcommands(providers, () => import('../providers.ts'));

  add('list', 'list providers', 'listProviders');
  add('get <name>', 'show a provider, with its secrets redacted', 'getProvider');
  add('set <name> <file>', 'make or replace a provider, from a JSON file or - for standard input', 'setProvider');
  add('delete <name>', 'delete a provider that no schedule or unended task names', 'deleteProvider');
  add('events <name>', 'list the last 20 events, and the task that each reached', 'listEvents');
}
