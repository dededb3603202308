import { causeOf } from '@holdline/client/protocol';
import type { Store } from '@holdline/core';
import { readFailures, type Scope } from './failures.ts';

export interface Replay extends Required<Scope> {
  causes: string[];
  includeUnknown: boolean;
  /** Tasks a second. */
  rate: number;
}

export interface Plan {
  /** Oldest first. */
  ids: string[];
  alreadyReplayed: number;
  /** Counted whether or not the replay includes them. */
  outcomeUnknown: number;
  /** Now, or the end of a replay that is under way: to run beside it would add up their rates. */
  startAt: number;
}

async function firstFreeMoment(store: Store, newestRetry: string, rate: number): Promise<number> {
  const state = (await store.reader.find(newestRetry, 'state'))?.state;
  const dueAt = state?.status === 'delayed' && !state.attempts?.length ? state.dueAt : undefined;
  return dueAt ? dueAt + 1000 / rate : Date.now();
}

export async function planReplay(store: Store, replay: Replay): Promise<Plan> {
  const { route, since, until, causes, includeUnknown, rate } = replay;
  const ids: string[] = [];
  let alreadyReplayed = 0;
  let outcomeUnknown = 0;
  let newestRetry = '';
  for await (const { tasks } of readFailures(store, { route, since, until })) {
    for (const { id, state } of tasks) {
      // Ids sort by age.
      if (state.retriedAs && state.retriedAs > newestRetry) newestRetry = state.retriedAs;
      if (!causes.includes(causeOf(state).name)) continue;
      if (state.retriedAs) {
        alreadyReplayed++;
        continue;
      }
      if (state.unanswered) outcomeUnknown++;
      if (includeUnknown || !state.unanswered) ids.push(id);
    }
  }
  return {
    ids: ids.reverse(),
    alreadyReplayed,
    outcomeUnknown,
    startAt: await firstFreeMoment(store, newestRetry, rate),
  };
}
