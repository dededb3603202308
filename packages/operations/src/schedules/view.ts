// A schedule as JSON text for callers. Text, because its task goes in as it was written.
import { hideInJson, withField } from '@holdline/core';
import type { RunState, ScheduleState, TaskRecord } from '@holdline/engine';
import { findField, memoize, type Schedule, type ScheduleRun } from '@holdline/protocol';
import { Crontab } from './crontab.ts';

const NEXT_RUNS = 5;

const iso = (time: number): string => new Date(time).toISOString();

/** The schedules of a list often share a cron, whose runs take long to work out. Every run is on a whole second. */
const timingOf = memoize((key: string): Pick<Schedule, 'description' | 'nextRuns'> => {
  const [cron, timezone, second]: [string, string, number] = JSON.parse(key);
  const crontab = new Crontab(cron, timezone);
  return { description: crontab.description, nextRuns: crontab.upcoming(second * 1000, NEXT_RUNS).map(iso) };
});

function showRun({ at, until, task, skipped }: RunState): ScheduleRun {
  return { at: iso(at), until: until ? iso(until) : null, task: task ?? null, skipped: skipped ?? null };
}

/** All but its task. */
export function showSchedule(schedule: ScheduleState, from = Date.now()): Omit<Schedule, 'task'> {
  const { name, settings, isPaused = false, runs = [], createdAt, updatedAt } = schedule;
  const { cron, timezone, overlap, catchUp, jitterMs } = settings;
  const { description, nextRuns } = timingOf(JSON.stringify([cron, timezone, Math.floor(from / 1000)]));
  return {
    name,
    cron,
    description,
    timezone,
    overlap,
    catchUp,
    jitter: jitterMs / 1000,
    paused: isPaused,
    nextRuns,
    lastRuns: runs.map(showRun).reverse(),
    createdAt: iso(createdAt),
    updatedAt: iso(updatedAt),
  };
}

/** For a schedule's message as it is stored, which is with its credentials redacted. */
export function scheduleJson({ state, spec }: TaskRecord, from?: number, isForReadKey = false): string {
  const task = findField(spec.nested as string, 'task') as string;
  const shown = JSON.stringify(showSchedule(state.schedule as ScheduleState, from));
  return withField(shown, 'task', isForReadKey ? hideInJson(task) : task);
}
