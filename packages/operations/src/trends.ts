// Backlogs and limits over the last day. The leader takes a sample once a minute, and stores only what is not at rest, so
// an idle service writes nothing.
import { asRefusal } from '@holdline/core';
import type { Chore, Engine } from '@holdline/engine';
import { DESTINATION_STATES, type Destination, type Queue } from '@holdline/protocol';
import { type DestinationHealth, listHeld, readHealth } from './destination-health.ts';
import type { Queues } from './queues.ts';
import type { Statistics } from './statistics.ts';
import type { Census, System } from './system.ts';

/** Of each kind, those with the largest backlogs. */
const MOST_SAMPLED = 100;
const MOST_QUEUE_PAGES = 10;
const MINUTE_MS = 60_000;

export interface Sample<Name extends string> {
  at: number;
  /** Absent for a minute in which all was at rest, or nothing was sampled. */
  values?: Record<Name, number>;
}

/** The order of each kind's values is part of the storage format. */
const VALUES = {
  system: ({ tasks, held, webhooksOwed }: Pick<Census, 'tasks' | 'held' | 'webhooksOwed'>) => ({
    pending: tasks.pending,
    processing: tasks.processing,
    held,
    webhooksOwed,
  }),
  destination: ({ held, retrying, waiting, inFlight, limit, state }: DestinationHealth) => ({
    backlog: held + retrying + waiting,
    inFlight,
    state: DESTINATION_STATES.indexOf(state),
    limit,
  }),
  queue: ({ length, running, oldestAge, paused, concurrency }: Queue) => ({
    length,
    running,
    oldestAge: Math.round(oldestAge ?? 0),
    limit: paused ? 0 : concurrency,
  }),
};

type ValuesOf<Kind extends keyof typeof VALUES> = ReturnType<(typeof VALUES)[Kind]>;
type Series<Kind extends keyof typeof VALUES> = Sample<keyof ValuesOf<Kind> & string>[];

function largest<Item>(items: Item[], sizeOf: (item: Item) => number): Item[] {
  return items
    .filter((item) => sizeOf(item) > 0)
    .sort((a, b) => sizeOf(b) - sizeOf(a))
    .slice(0, MOST_SAMPLED);
}

export class Trends {
  private sampledMinute = Math.floor(Date.now() / MINUTE_MS);

  constructor(
    private readonly engine: Engine,
    private readonly system: System,
    private readonly statistics: Statistics,
    private readonly queues: Queues,
  ) {}

  readonly chore: Chore = async (shard) => {
    const minute = Math.floor(Date.now() / MINUTE_MS);
    if (shard !== this.engine.shards.first || minute === this.sampledMinute) return false;
    this.sampledMinute = minute;
    await this.sample().catch(asRefusal);
    return false;
  };

  /** Each of these gives the last so many minutes, oldest first, and ends with the values that it is given. */
  ofSystem(now: Parameters<typeof VALUES.system>[0], minutes: number): Promise<Series<'system'>> {
    return this.read('system', VALUES.system(now), minutes);
  }

  ofDestination(now: Destination, minutes: number): Promise<Series<'destination'>> {
    return this.read(`destination ${now.route}`, VALUES.destination(now), minutes);
  }

  ofQueue(now: Queue, minutes: number): Promise<Series<'queue'>> {
    return this.read(`queue ${now.name}`, VALUES.queue(now), minutes);
  }

  async sample(): Promise<void> {
    const census = await this.system.census();
    const system = VALUES.system(census);
    const isBusy = Object.values(system).some(Boolean);
    const series: [string, object][] = isBusy ? [['system', system]] : [];
    if (isBusy || census.tasks.delayed > 0 || Object.values(census.destinations).some(Boolean)) {
      series.push(...(await this.sampleDestinations()), ...(await this.sampleQueues()));
    }
    const values = Object.fromEntries(series.map(([name, each]) => [name, Object.values(each).join()]));
    if (series.length > 0) await this.engine.shards.first.run('addSamples', { values });
  }

  private async sampleDestinations(): Promise<[string, object][]> {
    const routes = [...(await listHeld(this.engine)), ...(await this.statistics.routes())];
    const urls = [...new Set(routes.flatMap((route) => [route, URL.parse(route)?.origin ?? route]))];
    const healths = await readHealth(this.engine, urls);
    const all = healths.map((health, index): [string, ValuesOf<'destination'>] => [
      `destination ${urls[index]}`,
      VALUES.destination(health),
    ]);
    return largest(all, ([, { backlog, inFlight, state }]) => backlog + inFlight + state);
  }

  private async sampleQueues(): Promise<[string, object][]> {
    let queues: Queue[] = [];
    let cursor: string | null | undefined;
    for (let pages = 0; cursor !== null && pages < MOST_QUEUE_PAGES; pages++) {
      const page = await this.queues.list(cursor);
      queues = largest([...queues, ...page.queues], ({ length, running }) => length + running);
      cursor = page.nextCursor;
    }
    return queues.map((queue) => [`queue ${queue.name}`, VALUES.queue(queue)]);
  }

  private async read<Name extends string>(
    series: string,
    now: Record<Name, number>,
    minutes: number,
  ): Promise<Sample<Name>[]> {
    const { samples, minute } = (await this.engine.shards.first.run('readSamples', { series })).result;
    const stored = new Map(samples.split(' ').map((sample) => sample.split(':') as [string, string]));
    const valuesAt = (at: number): Record<Name, number> | undefined => {
      const numbers = stored.get(`${at}`)?.split(',').map(Number);
      return (
        numbers && (Object.fromEntries(Object.keys(now).map((name, index) => [name, numbers[index]])) as typeof now)
      );
    };
    return Array.from({ length: minutes }, (_, index) => {
      const at = minute - minutes + 1 + index;
      return { at: at * MINUTE_MS, values: at === minute ? now : valuesAt(at) };
    });
  }
}
