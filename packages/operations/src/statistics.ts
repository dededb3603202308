import type { Logger } from '@holdline/core';
import { type CallSample, chunks, type Engine, newNonce, type Tally } from '@holdline/engine';
import type { DestinationDetail, Outcome } from '@holdline/protocol';
import { addCall, summarizePeriod, sumOf } from './histogram.ts';

/** Stands for all routes together. */
export const ALL_ROUTES = 'all';
const MOST_ROUTES = 1000;
/** One operation at a time, of this many routes, so that tasks never wait long behind statistics. */
const ROUTES_AT_ONCE = 50;
const HISTORIES_AT_ONCE = 10;
const SAVE_AFTER_MS = 2000;
/** Between two saves, this many new routes are listed at once. Any more wait for the save. */
const MOST_LISTED_EARLY = 20;
const MINUTE_MS = 60_000;

type DestinationHistory = Pick<DestinationDetail, 'minutes' | 'hours'>;

/** How each route has behaved over the last day. A worker tallies its calls in memory and adds them up in Redis. */
export class Statistics {
  private samples = new Map<string, CallSample>();
  private saved = new Map<string, CallSample>();
  private listedEarly = 0;
  private saving?: NodeJS.Timeout;

  constructor(
    private readonly engine: Engine,
    private readonly logger: Logger,
  ) {}

  /** A call starts. Its route is listed from now on, since the call may take an hour. */
  begin(route: string): void {
    if (this.samples.has(route)) return;
    this.sampleOf(route);
    if (!this.saved.has(route) && this.listedEarly++ < MOST_LISTED_EARLY) this.store([[route, { tally: {} }]]);
  }

  observe(route: string, outcome: Outcome, durationMs: number): void {
    addCall(this.sampleOf(route), outcome, durationMs);
  }

  async save(): Promise<void> {
    this.saved = this.samples;
    this.samples = new Map();
    this.listedEarly = 0;
    for (const some of chunks([...this.saved], ROUTES_AT_ONCE)) await this.store(some);
    if (this.saved.size > 0)
      await this.store([[ALL_ROUTES, { tally: sumOf(Array.from(this.saved.values(), ({ tally }) => tally)) }]]);
  }

  /** The routes that were called in the last day. */
  async routes(): Promise<string[]> {
    return (await this.engine.shards.first.run('listRoutes', {})).result.routes;
  }

  /** Each route's tally over the last day, in the same order. */
  async lastDay(all: string[]): Promise<Tally[]> {
    const tallies: Tally[] = [];
    for (const routes of chunks(all, ROUTES_AT_ONCE)) {
      tallies.push(...(await this.engine.shards.first.run('readTallies', { routes })).result.tallies);
    }
    return tallies;
  }

  /** Of these routes together. */
  async history(all: string[]): Promise<DestinationHistory> {
    const sums = new Map<string, Tally>();
    let now = 0;
    for (const routes of all.length > 0 ? chunks(all, HISTORIES_AT_ONCE) : [[]]) {
      const { periods, minute } = (await this.engine.shards.first.run('readHistories', { routes })).result;
      now = minute;
      for (const { start, minutes, tally } of periods) {
        const key = `${start}+${minutes}`;
        sums.set(key, sumOf([sums.get(key) ?? {}, tally]));
      }
    }
    const series = (length: number, minutes: number): DestinationHistory['minutes'] =>
      Array.from({ length }, (_, index) => {
        const start = (Math.floor(now / minutes) - length + 1 + index) * minutes;
        const at = new Date(start * MINUTE_MS).toISOString();
        return { at, ...summarizePeriod(sums.get(`${start}+${minutes}`) ?? {}) };
      });
    return { minutes: series(60, 1), hours: series(24, 60) };
  }

  private sampleOf(route: string): CallSample {
    let sample = this.samples.get(route);
    if (!sample) {
      sample = { tally: {} };
      this.samples.set(route, sample);
      if (this.samples.size > MOST_ROUTES) this.samples.delete(this.samples.keys().next().value as string);
      this.saveSoon();
    }
    return sample;
  }

  /** Never rejects. */
  private async store(samples: [string, CallSample][]): Promise<void> {
    await this.engine.shards.first
      .runEventually('addTallies', { nonce: newNonce(), samples: Object.fromEntries(samples) })
      .catch((err) => this.logger.error({ err }, 'Some statistics cannot be saved'));
  }

  /** One save at a time, so that nothing piles up while Redis is away. */
  private saveSoon(): void {
    this.saving ??= setTimeout(async () => {
      await this.save();
      this.saving = undefined;
      if (this.samples.size > 0) this.saveSoon();
    }, SAVE_AFTER_MS).unref();
  }
}
