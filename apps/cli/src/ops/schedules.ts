import type { Schedule, ScheduleRequest, ScheduleRun } from '@holdline/client';
import { SKIPPED_IN_WORDS } from '@holdline/protocol';
import { connect, EXACT } from './client.ts';
import { CommandError } from './command-error.ts';
import { isObject, parseExactly } from './exact-json.ts';
import { withHeaders } from './headers.ts';
import { duration, shortened, timeIn } from './output/format.ts';
import { present } from './output/json.ts';
import { type OutputOptions, print } from './output/print.ts';
import { printFields, printTable } from './output/table.ts';
import { jsonOption } from './read-text.ts';
import { printTask } from './tasks/view.ts';

interface SetOptions extends OutputOptions, Partial<Omit<ScheduleRequest, 'task'>> {
  file?: string;
  method?: string;
  header?: Record<string, string>;
  payload?: string;
  provider?: string;
}

const LONGEST_CELL = 60;

export async function listSchedules(options: OutputOptions): Promise<void> {
  const schedules = await Array.fromAsync(connect(EXACT).schedules.list());
  present(options, schedules, schedules.length > 0 ? printSchedules : () => print('There are no schedules.'));
}

export async function getSchedule(name: string, options: OutputOptions & { from?: string }): Promise<void> {
  present(options, await connect(EXACT).schedules.get(name, { from: options.from }), printSchedule);
}

export async function setSchedule(name: string, url: string | undefined, options: SetOptions): Promise<void> {
  const { json, file, method, header, payload, provider, ...settings } = options;
  if (!(file || (url && settings.cron)))
    throw new CommandError('Give the URL to call and --cron, or a schedule with --file.');
  const saved = await jsonOption('--file', file && `@${file}`);
  const base = saved ? parseExactly(saved.text) : {};
  const own = isObject(base) && (base.task ?? {});
  if (!(isObject(base) && isObject(own)))
    throw new CommandError('--file must hold one schedule: {"cron": ..., "task": {...}}.');
  const given = Object.entries({ targetUrl: url, method, provider, payload: await jsonOption('--payload', payload) });
  const task = withHeaders({ ...own, ...Object.fromEntries(given.filter(([, value]) => value !== undefined)) }, header);
  const request = { ...base, ...settings, task } as unknown as ScheduleRequest;
  present({ json }, await connect(EXACT).schedules.set(name, request), printSchedule);
}

export async function deleteSchedule(name: string, options: OutputOptions): Promise<void> {
  await connect().schedules.delete(name);
  present(options, { deleted: true }, () => print(`There is no schedule named ${name} now.`));
}

export async function pauseSchedule(name: string, options: OutputOptions): Promise<void> {
  present(options, await connect(EXACT).schedules.pause(name), (schedule) => printSchedules([schedule]));
}

export async function resumeSchedule(name: string, options: OutputOptions): Promise<void> {
  present(options, await connect(EXACT).schedules.resume(name), (schedule) => printSchedules([schedule]));
}

export async function runSchedule(name: string, options: OutputOptions): Promise<void> {
  present(options, await connect(EXACT).schedules.run(name), printTask);
}

function outcomeOf({ task, skipped, until }: ScheduleRun, timezone: string): string | null {
  if (!skipped) return task;
  return `skipped${until ? `, with all up to ${timeIn(timezone, until)}` : ''}: ${SKIPPED_IN_WORDS[skipped]}`;
}

function printSchedules(schedules: Schedule[]): void {
  printTable(schedules, {
    NAME: ({ name }) => name,
    CRON: ({ cron }) => cron,
    ZONE: ({ timezone }) => timezone,
    'NEXT RUN': ({ paused, nextRuns: [at], timezone }) => (paused ? 'paused' : at && timeIn(timezone, at)),
    'LAST RUN': ({ lastRuns: [run], timezone }) =>
      run && `${timeIn(timezone, run.at)}${run.skipped ? ' (skipped)' : ''}`,
    TARGET: ({ task }) => shortened(task.targetUrl, LONGEST_CELL),
  });
}

function printSchedule(schedule: Schedule): void {
  const { name, cron, description, timezone, overlap, catchUp, jitter, paused, task, nextRuns, lastRuns } = schedule;
  printFields({
    Name: name,
    State: paused ? 'paused' : 'active',
    Cron: `${cron}  (${description})`,
    'Time zone': timezone,
    Target: `${task.method?.toUpperCase() ?? 'POST'} ${task.targetUrl}`,
    Overlap: overlap,
    'Catch up': catchUp,
    Jitter: jitter > 0 ? duration(jitter) : null,
  });
  print();
  printTable(nextRuns, { [paused ? 'NEXT RUNS, IF RESUMED' : 'NEXT RUNS']: (at: string) => timeIn(timezone, at) });
  if (lastRuns.length === 0) return;
  print();
  printTable(lastRuns, { 'LAST RUNS': ({ at }) => timeIn(timezone, at), TASK: (run) => outcomeOf(run, timezone) });
}
