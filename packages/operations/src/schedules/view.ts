// A schedule as JSON text for callers. Text, because its task goes in as it was written.
import { hideInJson, withField } from '@holdline/core';
import type { RunState, ScheduleState, TaskRecord } from '@holdline/engine';
import { findField, type Schedule, type ScheduleRun } from '@holdline/protocol';
import { Crontab } from './crontab.ts';

const NEXT_RUNS = 5;

const iso = (time: number): string => new Date(time).toISOString();

function showRun({ at, until, task, skipped }: RunState): ScheduleRun {
  return { at: iso(at), until: until ? iso(until) : null, task: task ?? null, skipped: skipped ?? null };
}

/** All but its task. */
export function showSchedule(schedule: ScheduleState, from = Date.now()): Omit<Schedule, 'task'> {
  const { name, settings, isPaused = false, runs = [], createdAt, updatedAt } = schedule;
  const { cron, timezone, overlap, catchUp, jitterMs } = settings;
  const crontab = new Crontab(cron, timezone);
  return {
    name,
    cron,
    description: crontab.description,
    timezone,
    overlap,
    catchUp,
    jitter: jitterMs / 1000,
    paused: isPaused,
    nextRuns: crontab.upcoming(from, NEXT_RUNS).map(iso),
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
