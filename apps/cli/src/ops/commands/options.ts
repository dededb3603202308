import { type Command, Option } from 'commander';
import { header, metadataField, moment, notEmpty, positiveNumber, statuses } from './values.ts';

export const jsonOption = (): Option => new Option('--json', 'print JSON, for scripts');

export const headerOption = (purpose: string): Option =>
  new Option('-H, --header <name: value>', `${purpose}; repeat it for more`).argParser(header);

export function withFilters(command: Command, event = 'created'): Command {
  return command
    .optionsGroup('Filters:')
    .option('--metadata <name=value>', 'a field of the metadata; repeat it for more that must all match', metadataField)
    .option('--idempotency-key <key>', 'the key that the task was created with', notEmpty)
    .option('-q, --search <text>', 'an id, an idempotency key or any metadata value', notEmpty)
    .option('--status <statuses>', 'one status, or several with commas', statuses)
    .option('--host <host>', "the target's host name, with or without its port", notEmpty)
    .option('--route <route>', 'a route, as "holdline destinations" names it', notEmpty)
    .option('--queue <name>', 'a named queue', notEmpty)
    .option('--group <name>', 'a group', notEmpty)
    .option('--schedule <name>', 'the schedule that the task is a run of', notEmpty)
    .option('--replace-key <key>', 'the replaceKey that the task was created with', notEmpty)
    .option('--since <time>', `${event} since: an age such as 2h, a date, or a time with its zone`, moment)
    .option('--until <time>', `${event} up to then`, moment)
    .addOption(new Option('--webhook <state>', "the webhook's state").choices(['pending', 'delivered', 'failed']))
    .optionsGroup('Options:');
}

export function withBulkOptions(command: Command, event?: string): Command {
  return withFilters(command.argument('[id]', 'one task; leave it out to choose tasks by filters', notEmpty), event)
    .option('--rate <per-second>', 'at most this many tasks a second', positiveNumber)
    .option('--dry-run', 'say what would be done, and do nothing')
    .option('-y, --yes', 'do not ask first')
    .addOption(jsonOption());
}
