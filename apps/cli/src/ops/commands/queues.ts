import type { Command } from 'commander';
import { subcommands } from './action.ts';
import { rateLimit, wholeNumber } from './values.ts';

export function addQueueCommands(program: Command): void {
  const queues = program.command('queues').description('inspect, limit and pause named queues');
  const add = subcommands(queues, () => import('../queues.ts'));

  add('list', 'list the queues that have tasks, settings or a pause', 'listQueues');
  add('get <name>', 'show a queue', 'getQueue');
  add('set <name>', 'change the settings given, and keep the others', 'setQueue')
    .option('--concurrency <count>', 'tasks at once; above 1 gives up the strict order', wholeNumber)
    .option('--rate-limit <max/per>', 'calls that may start, as in 100/1m', rateLimit)
    .option('--no-rate-limit', 'lift the rate limit')
    .option('--max-length <count>', 'refuse new tasks while this many have not started', wholeNumber)
    .option('--no-max-length', 'lift the length limit');
  add('delete <name>', 'drop the settings, never tasks or a pause', 'deleteQueue');
  add('pause <name>', 'start no more calls, retries included', 'pauseQueue');
  add('resume <name>', 'end a pause', 'resumeQueue');
}
