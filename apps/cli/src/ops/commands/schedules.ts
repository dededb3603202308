import { CATCH_UPS, OVERLAPS } from '@holdline/protocol';
import { type Command, Option } from 'commander';
import { subcommands } from './action.ts';
import { headerOption } from './options.ts';
import { moment, seconds } from './values.ts';

const SET_HELP = `
It replaces the whole schedule, so give all of it, credentials included.

Examples:
  holdline schedules set nightly https://app.example.com/sync --cron "30 2 * * *" --timezone Europe/Berlin
  holdline schedules set nightly --file nightly.json`;

export function addScheduleCommands(program: Command): void {
  const schedules = program.command('schedules').description('make a task at each instant of a cron');
  const add = subcommands(schedules, () => import('../schedules.ts'));

  add('list', 'list schedules, with the next run of each', 'listSchedules');
  add('get <name>', 'show a schedule, with its next and last runs', 'getSchedule').option(
    '--from <time>',
    'show the runs after this date, or time with its zone',
    moment,
  );
  add('set <name> [url]', 'make or replace a schedule', 'setSchedule')
    .option(
      '-f, --file <path>',
      'a schedule as JSON, with any field of the API (- is standard input); options override it',
    )
    .option('--cron <cron>', 'five fields, or six with seconds first, or a word such as @daily')
    .option('--timezone <zone>', 'such as Europe/Berlin; UTC by default')
    .addOption(new Option('--overlap <rule>', 'while an earlier run has not ended; skip by default').choices(OVERLAPS))
    .addOption(new Option('--catch-up <rule>', 'which missed runs are made; latest by default').choices(CATCH_UPS))
    .option('--jitter <duration>', 'start each run up to this much later', seconds)
    .option('-X, --method <method>', 'GET, POST (the default), PUT, PATCH or DELETE')
    .addOption(headerOption('a header for the target'))
    .option('-d, --payload <json>', 'JSON to send')
    .option('--provider <name>', 'the provider whose credentials and defaults its task gets')
    .addHelpText('after', SET_HELP);
  add('delete <name>', 'delete a schedule; the tasks that it has made go on', 'deleteSchedule');
  add('pause <name>', 'make no more runs', 'pauseSchedule');
  add('resume <name>', 'end a pause; its runs are not caught up', 'resumeSchedule');
  add('run <name>', 'make its task now', 'runSchedule');
}
