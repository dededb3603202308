import { BACKOFFS, PRESET_NAMES } from '@holdline/protocol';
import { type Command, Option } from 'commander';
import { lazily } from './action.ts';
import { headerOption, jsonOption, withBulkOptions, withFilters } from './options.ts';
import { causes, notEmpty, positiveNumber, seconds, wholeNumber, wholeNumbers } from './values.ts';

const CREATE_HELP = `
Durations are seconds, or have a unit: 90s, 5m, 2h.
In place of JSON or text, @file reads a file and @- standard input.

Examples:
  holdline tasks create https://api.example.com/orders --payload '{"id": 7}' --wait
  holdline tasks create --file task.json`;

const RETRY_HELP = `
With filters it starts a replay on the server, which takes what an outage causes:
5xx, 408, 429 and no answer; with -H, also 401 and 403. Each retry keeps its
Idempotency-Key. Ctrl-C stops the replay, and the same command goes on with the rest.

Example:
  holdline tasks retry --status failed --host pay.example.com --since 2h --rate 50 --yes`;

const IMPORT_HELP = `
A CSV has a column for each field, such as targetUrl, headers.Authorization and payload.order.
A second run makes only the tasks that the first did not.
Each bad task is named by its row or line, and the rest go in.`;

export function addTaskCommands(program: Command): void {
  const tasks = program.command('tasks').description('create, inspect and replay tasks');
  addCreate(tasks);
  addReading(tasks);
  addChanging(tasks);
  addTransfer(tasks);
}

function addCreate(tasks: Command): void {
  tasks
    .command('create')
    .description('create a task')
    .argument('[url]', 'the URL to call')
    .option('-f, --file <path>', 'a task as JSON, with any field of the API (- is standard input); options override it')
    .option('-X, --method <method>', 'GET, POST (the default), PUT, PATCH or DELETE')
    .addOption(headerOption('a header for the target'))
    .option('-d, --payload <json>', 'JSON to send')
    .option('--body <text>', 'text to send as it is')
    .option('--provider <name>', 'the provider whose credentials and defaults it gets')
    .addOption(new Option('--preset <name>', 'defaults for a kind of service').choices(PRESET_NAMES))
    .option('--timeout <duration>', 'for each attempt', seconds)
    .option('--max-retries <count>', 'attempts after the first', wholeNumber)
    .addOption(new Option('--retry-backoff <kind>', 'how the pause between attempts grows').choices(BACKOFFS))
    .option('--retry-delay <duration>', 'the first pause', seconds)
    .option('--retry-on <codes>', 'further status codes to retry, with commas', wholeNumbers)
    .option('--follow-redirects', 'also follow 301, 302 and 303, with a GET')
    .option('--wait-for-signal', 'after the call, wait for a signal')
    .option('--max-wait-time <duration>', 'how long to wait for it', seconds)
    .option('--on-complete-url <url>', 'where to send the completion webhook')
    .option('--delay <duration>', 'start later', seconds)
    .option('--delay-until <time>', 'start at a time, given with its zone')
    .option('--queue <name>', 'run in order with the other tasks of this queue')
    .option('--priority <1-10>', 'higher goes first', wholeNumber)
    .option('--max-queue-time <duration>', 'end as timeout if not started by then', seconds)
    .option('--max-hold-time <duration>', 'how long to wait out an outage; 0 never waits', seconds)
    .option('--max-total-time <duration>', 'end as timeout if not ended by then', seconds)
    .option('--retention <duration>', 'how long to keep it after its ending', seconds)
    .option('--metadata <json>', 'an object of your own, returned with the task')
    .option('--idempotency-key <key>', 'a repeat with the same key gives the same task')
    .option('--replace-key <key>', 'cancel the task with this key that has not started')
    .option(
      '--max-delay <duration>',
      'with --replace-key, start this long after the first of a burst at the latest',
      seconds,
    )
    .option('--group <name>', 'count it in this group')
    .option('--next <json>', 'the task to create on each ending: {"completed": ..., "failed": ..., "timeout": ...}')
    .option('-w, --wait', 'stay until it has ended or waits for a signal; exit 1 if it ends badly')
    .addOption(jsonOption())
    .addHelpText('after', CREATE_HELP)
    .action(lazily(async () => (await import('../tasks/create.ts')).createTask));
}

function addReading(tasks: Command): void {
  tasks
    .command('get <id>')
    .description('show a task and its attempts')
    .addOption(jsonOption())
    .action(lazily(async () => (await import('../tasks/get.ts')).getTask));

  withFilters(tasks.command('list'))
    .description('list tasks, newest first')
    .option('-n, --limit <count>', 'how many to show', positiveNumber, 20)
    .addOption(jsonOption())
    .action(lazily(async () => (await import('../tasks/list.ts')).listTasks));

  withFilters(tasks.command('failures'), 'failed')
    .description('count failed and timed-out tasks by route and cause')
    .addOption(jsonOption())
    .action(lazily(async () => (await import('../tasks/failures.ts')).summariseFailures));

  tasks
    .command('watch <id>')
    .description('follow a task to its ending; exit 0 only if it completes')
    .option('--timeout <duration>', 'give up after this long', seconds)
    .addOption(jsonOption())
    .action(lazily(async () => (await import('../tasks/watch.ts')).watchTask));
}

function addChanging(tasks: Command): void {
  withBulkOptions(tasks.command('retry'), 'failed')
    .description('run failed tasks again, as new tasks')
    .option('--cause <cause>', 'take this cause, such as 503, 4xx or expired; repeat it for more', causes)
    .option('--include-unknown', 'also take tasks that the target may have acted on')
    .option('--detach', 'return as soon as the replay has started')
    .addOption(new Option('--include-retries', 'the default').hideHelp())
    .addOption(new Option('--skip-unknown', 'the default').conflicts('includeUnknown').hideHelp())
    .option('--fresh', 'make a new Idempotency-Key and signal token')
    .addOption(headerOption("a header to lay over the task's, such as a new credential"))
    .addHelpText('after', RETRY_HELP)
    .action(lazily(async () => (await import('../bulk/retry.ts')).retryTasks));

  withBulkOptions(tasks.command('cancel'))
    .description('cancel tasks that have not ended')
    .action(lazily(async () => (await import('../bulk/cancel.ts')).cancelTasks));

  withBulkOptions(tasks.command('notify'))
    .description("send ended tasks' webhooks again")
    .addHelpText('after', '\nExample:\n  holdline tasks notify --webhook failed --since 1d --yes')
    .action(lazily(async () => (await import('../bulk/notify.ts')).notifyTasks));

  withBulkOptions(tasks.command('delete'))
    .description('stop tasks, with no webhook, and erase them for good')
    .addHelpText('after', '\nExample:\n  holdline tasks delete --metadata customer=17')
    .action(lazily(async () => (await import('../bulk/delete.ts')).deleteTasks));

  withBulkOptions(tasks.command('delete-webhook'))
    .description('give up webhooks that are still being tried')
    .action(lazily(async () => (await import('../bulk/delete.ts')).deleteWebhooks));

  tasks
    .command('signal <id>')
    .description('end a task that waits for a signal')
    .addOption(
      new Option('--status <status>', 'completed, unless --error is given').choices([
        'completed',
        'failed',
        'progress',
      ]),
    )
    .option('--result <json>', "the task's result, or @file")
    .option('--error <text>', 'why it failed')
    .addOption(jsonOption())
    .action(lazily(async () => (await import('../tasks/signal.ts')).signalTask));
}

function addTransfer(tasks: Command): void {
  withFilters(tasks.command('export'))
    .description('print tasks as JSON Lines, newest first')
    .addOption(new Option('--json', 'it prints JSON anyway').hideHelp())
    .action(lazily(async () => (await import('../tasks/export.ts')).exportTasks));

  tasks
    .command('import')
    .description('create the tasks in a CSV or JSON file')
    .argument('<file>', 'the file, or - for standard input')
    .addOption(headerOption('a header for every task, such as a credential that an export left out'))
    .option('--label <text>', 'a run with a new label makes the same tasks again', notEmpty)
    .option('--include-done', 'from an export, also take tasks that completed or were retried')
    .addOption(jsonOption())
    .addHelpText('after', IMPORT_HELP)
    .action(lazily(async () => (await import('../import/import.ts')).importTasks));
}
