// The present state of destinations, put together from each shard's part.
import { chunks, type Engine, type Result } from '@holdline/engine';
import { DESTINATION_STATES, type Destination } from '@holdline/protocol';

const MOST_IN_TROUBLE = 1000;
const URLS_AT_ONCE = 100;

type Part = Result<'readDestinations'>['destinations'][number];
export type DestinationHealth = Pick<
  Destination,
  'state' | 'since' | 'limit' | 'inFlight' | 'retrying' | 'held' | 'waiting' | 'silentFor'
>;

function combine(parts: Part[]): DestinationHealth {
  const total = (pick: (part: Part) => number): number => parts.reduce((sum, part) => sum + pick(part), 0);
  const state = DESTINATION_STATES.findLast((each) => parts.some((part) => part.state === each)) ?? 'healthy';
  const since = Math.min(...parts.flatMap((part) => (part.state === state && part.since) || []));
  // A shard that has met no trouble would allow its whole share, which says nothing of what the destination takes.
  const limitOf = (part: Part): number => (part.state === state ? part.limit : state === 'slowed' ? part.inFlight : 0);
  const silentMs = Math.min(...parts.flatMap((part) => part.silentMs ?? []));
  return {
    state,
    since: Number.isFinite(since) ? new Date(since).toISOString() : null,
    limit: Math.round(total(limitOf)),
    inFlight: total(({ inFlight }) => inFlight),
    retrying: total(({ retrying }) => retrying),
    held: total(({ held }) => held),
    waiting: total(({ waiting }) => waiting),
    silentFor: Number.isFinite(silentMs) ? silentMs / 1000 : null,
  };
}

/** In the same order. */
export async function readHealth({ shards }: Engine, all: string[]): Promise<DestinationHealth[]> {
  const healths: DestinationHealth[] = [];
  for (const urls of chunks(all, URLS_AT_ONCE)) {
    const results = await shards.runOnAll('readDestinations', { urls });
    healths.push(...urls.map((_, index) => combine(results.map(({ destinations }) => destinations[index] as Part))));
  }
  return healths;
}

/** The routes and origins that have a hold of their own. One whose limit is only on trial still reads as healthy. */
export async function listHeld({ shards }: Engine): Promise<string[]> {
  const results = await shards.runOnAll('listHeld', { count: MOST_IN_TROUBLE });
  return [...new Set(results.flatMap(({ urls }) => urls))].slice(0, MOST_IN_TROUBLE);
}
