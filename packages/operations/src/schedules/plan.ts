// What to do about a schedule now. Pure: docs/schedules.md has the same rules in words. A step makes at most one task.
import { hash } from 'node:crypto';
import type { RunState, ScheduleState, ScheduleStep } from '@holdline/engine';
import { Crontab } from './crontab.ts';

export interface Situation {
  now: number;
  /** When this worker started. */
  runningSince: number;
}

const CATCH_UP_MS = 24 * 3_600_000;
/** A worker that has not attended to a schedule for this long has not been running, as when Redis was away. */
const UNATTENDED_MS = 60_000;
/** When runs are due back to back, a quick task has this long to end before the next run would overlap it. */
const BETWEEN_RUNS_MS = 100;
const LOOK_AGAIN_MS = { least: 20, most: 5000 };

export class Plan {
  /** The instant to make a task for, if one is due. */
  readonly at?: number;
  private readonly crontab: Crontab;
  private readonly missedUpTo: number;
  private readonly skipped: RunState[] = [];
  private after: number;

  constructor(
    private readonly schedule: ScheduleState,
    private readonly situation: Situation,
  ) {
    const { settings, after, attendedAt = 0, missedUpTo = 0 } = schedule;
    this.crontab = new Crontab(settings.cron, settings.timezone);
    this.after = after;
    const backSince = Math.max(situation.runningSince, situation.now - UNATTENDED_MS) - settings.jitterMs;
    this.missedUpTo = Math.max(missedUpTo, backSince > attendedAt ? backSince : 0);
    let at = this.crontab.next(after);
    if (at && (at <= missedUpTo || at > attendedAt) && at <= this.missedUpTo) at = this.skipMissed(at, this.missedUpTo);
    if (at && this.dueAt(at) <= situation.now) this.at = at;
  }

  /** For when no instant is due. */
  idle(): ScheduleStep {
    return this.step(this.after);
  }

  make(): ScheduleStep {
    const step = { ...this.step(this.at as number), at: this.at };
    if (this.schedule.settings.overlap === 'skip')
      step.dueAt &&= Math.max(step.dueAt, this.situation.now + BETWEEN_RUNS_MS);
    return step;
  }

  skip(reason: RunState['skipped']): ScheduleStep {
    return this.step(this.at as number, [...this.skipped, { at: this.at as number, skipped: reason }]);
  }

  /** For when a task that was made at `madeAt` has not ended. With `catchUp: "all"`, missed runs wait their turn. */
  overlapping(madeAt: number): ScheduleStep {
    const { now } = this.situation;
    if (this.schedule.settings.catchUp !== 'all' || (this.at as number) > this.missedUpTo) return this.skip('overlap');
    const pauseMs = Math.min(Math.max(Math.round((now - madeAt) / 4), LOOK_AGAIN_MS.least), LOOK_AGAIN_MS.most);
    return { ...this.idle(), dueAt: now + pauseMs };
  }

  /** Gives the first instant that is not skipped. */
  private skipMissed(first: number, missedUpTo: number): number | undefined {
    const { crontab } = this;
    const { catchUp } = this.schedule.settings;
    const unwanted = { all: () => 0, latest: () => crontab.last(first, missedUpTo) - 1, none: () => missedUpTo };
    const upTo = Math.max(unwanted[catchUp](), this.situation.now - CATCH_UP_MS);
    if (first > upTo) return first;
    this.after = crontab.last(first, Math.min(upTo, missedUpTo));
    this.skipped.push({ at: first, until: this.after > first ? this.after : undefined, skipped: 'missed' });
    return crontab.next(this.after);
  }

  /** The jitter of an instant is the same whoever works it out. */
  private dueAt(at: number): number {
    const { name, settings } = this.schedule;
    return (
      at + (settings.jitterMs && hash('sha256', `${at} ${name}`, 'buffer').readUInt32BE() % (settings.jitterMs + 1))
    );
  }

  private step(after: number, skipped = this.skipped): ScheduleStep {
    const next = this.crontab.next(after);
    return {
      after,
      missedUpTo: next && next <= this.missedUpTo ? this.missedUpTo : undefined,
      skipped: skipped.length > 0 ? skipped : undefined,
      dueAt: next && this.dueAt(next),
    };
  }
}
