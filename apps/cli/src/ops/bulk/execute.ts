import { setMaxListeners } from 'node:events';
import { setTimeout as pause } from 'node:timers/promises';
import { HoldlineError } from '@holdline/client';
import pMap from 'p-map';
import { startProgress } from '../output/progress.ts';
import type { Operation } from './operation.ts';
import { pacer } from './pacer.ts';
import type { Chosen } from './plan.ts';

const CONCURRENCY = 32;
/** The task ended, or passed its retention, after it was listed. */
const OVERTAKEN = [404, 409];
/** Refusals of one task, such as by its full queue. Anything else would meet all the others too. */
const REFUSED = [400, 413, 429];

export interface Tally {
  done: number;
  overtaken: number;
  failed: { id: string; error: string }[];
  /** Set if the run ended early. */
  stoppedBy?: Error | 'interrupt';
}

export async function execute(chosen: Chosen[], operation: Operation, rate = Infinity): Promise<Tally> {
  const tally: Tally = { done: 0, overtaken: 0, failed: [] };
  const stop = new AbortController();
  const apply = await paced(operation, rate, stop.signal);
  const progress = startProgress(operation.past, chosen.length);

  const handle = async (id: string): Promise<void> => {
    if (stop.signal.aborted) return;
    try {
      await apply(id);
      tally.done++;
    } catch (error) {
      const status = (error instanceof HoldlineError && error.status) || 0;
      if (OVERTAKEN.includes(status)) tally.overtaken++;
      else if (REFUSED.includes(status)) tally.failed.push({ id, error: (error as Error).message });
      else stop.abort(error);
    }
    progress.increment();
  };

  // The first Ctrl-C lets the requests in flight finish, so that the count is true; a second one ends the process.
  const interrupt = (): void => stop.abort('interrupt');
  process.once('SIGINT', interrupt);
  await pMap(chosen, inQueueOrder(handle), { concurrency: CONCURRENCY });
  process.off('SIGINT', interrupt);
  progress.stop();
  return { ...tally, stoppedBy: stop.signal.reason };
}

async function paced(
  operation: Operation,
  rate: number,
  signal: AbortSignal,
): Promise<(id: string) => Promise<unknown>> {
  const { schedule } = operation;
  const secondsToTurn = pacer(rate, await schedule?.backlog());
  if (schedule) return (id) => schedule.apply(id, secondsToTurn());
  setMaxListeners(CONCURRENCY, signal);
  return async (id) => {
    const seconds = secondsToTurn();
    if (seconds > 0) await pause(seconds * 1000, undefined, { signal });
    return operation.apply(id);
  };
}

/** Tasks of one queue go one after the other, so that their retries keep the order. */
function inQueueOrder(handle: (id: string) => Promise<void>): (task: Chosen) => Promise<void> {
  const lastOf = new Map<string, Promise<void>>();
  return ({ id, queue }) => {
    if (queue === null) return handle(id);
    const turn = (lastOf.get(queue) ?? Promise.resolve()).then(() => handle(id));
    lastOf.set(queue, turn);
    return turn;
  };
}
