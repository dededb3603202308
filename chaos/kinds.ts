import { setTimeout as pause } from 'node:timers/promises';
import type { Ending } from '@holdline/protocol';
import type { Caller } from './caller.ts';
import type { Entry } from './entry.ts';

export interface Kind {
  /** About how many in a hundred tasks are of this kind. */
  share: number;
  /** The endings that it may have. */
  endings: Ending[];
  /** It has so few attempts that only a hold takes it through a provider's trouble. */
  hasDefaultRetries?: true;
  /** It is in a group with the tasks that are made at about the same time. */
  isGrouped?: true;
  /** Its payload and its answer are about this large. */
  bytes?: Record<'payload' | 'answer', number>;
  /** Its fields in the create request. */
  fields?(entry: Entry, origin: string): object;
  /** How the target treats this attempt, if not with a prompt 200. */
  answer?(attempt: number): { status?: number; afterMs?: number } | 'never';
  /** What the application does once the task is accepted. */
  act?(entry: Entry, caller: Caller): Promise<void>;
}

/** Quick at first, yet together long enough for a task that is alone on its route, and so not held, to outlast a trouble. */
export const MANY_RETRIES = { maxRetries: 20, retryBackoff: 'linear', retryDelay: 0.1 };
const RULE = { statusPath: 'state', doneValues: ['done'] };
const SHORT_WAIT = 0.5;
const QUEUES = 200;

const waits = (): object => ({ waitForSignal: true });
const waitsBriefly = (): object => ({ waitForSignal: true, maxWaitTime: SHORT_WAIT });
const slowly = (): { afterMs: number } => ({ afterMs: 150 });

/** Half of them are in a queue, which on a Cluster is mostly on another shard. */
function followUp({ number }: Entry, origin: string): object {
  const queue = number % 2 ? `after-${number % QUEUES}` : null;
  return { targetUrl: `${origin}/after`, queue, fill: { 'payload.of': 'id' }, retryOn: [429], ...MANY_RETRIES };
}

function waitsWithFollowUps(entry: Entry, origin: string): object {
  const each = followUp(entry, origin);
  return { ...waits(), next: { completed: each, failed: each, timeout: each } };
}

async function signal(entry: Entry, caller: Caller): Promise<void> {
  const { status } = await caller.insist('POST', `/v1/signals/${entry.token}`, { status: 'completed', result: 1 });
  entry.promised = ({ 200: 'completed', 410: 'timeout' } as const)[status] ?? status;
}

function signalAfterCall(longestMs: number): Kind['act'] {
  return async (entry, caller) => {
    await entry.called();
    await pause(entry.luck * longestMs);
    await signal(entry, caller);
  };
}

async function cancel(entry: Entry, caller: Caller): Promise<void> {
  await pause(entry.luck * 300);
  const { status } = await caller.insist('POST', `/v1/tasks/${entry.id}/cancel`);
  // Nothing else ends this kind, so a 409 follows a try of ours that took effect and got no answer.
  entry.promised = status === 200 || status === 409 ? 'cancelled' : status;
}

async function callBack(entry: Entry, caller: Caller): Promise<void> {
  await entry.called();
  await caller.insist('POST', `/v1/callbacks/${entry.token}`, { state: 'running' });
  const { status } = await caller.insist('POST', `/v1/callbacks/${entry.token}`, { state: 'done' });
  entry.promised = status === 200 ? 'completed' : status;
}

export const KINDS = {
  plain: { share: 20, endings: ['completed'] },
  // The ledger says when it may fail. Its timeout is short enough to run out while the provider hangs.
  ordinary: { share: 20, endings: ['completed', 'failed'], hasDefaultRetries: true, fields: () => ({ timeout: 2 }) },
  flaky: { share: 8, endings: ['completed'], answer: (attempt) => ({ status: attempt <= 2 ? 503 : 200 }) },
  // Its route never answers, so it would rightly be held for an hour.
  hanging: {
    share: 2,
    endings: ['failed'],
    fields: () => ({ timeout: 0.3, maxRetries: 1, maxHoldTime: 0 }),
    answer: () => 'never',
  },
  unrepeatable: { share: 5, endings: ['completed', 'failed'], fields: () => ({ maxRetries: 0 }), answer: slowly },
  delayed: { share: 3, endings: ['completed'], fields: ({ luck }) => ({ delay: luck * 2 }) },
  signalledEarly: { share: 3, endings: ['completed'], fields: waits, answer: slowly, act: signal },
  signalled: { share: 3, endings: ['completed'], fields: waits, act: signalAfterCall(200) },
  signalledLate: {
    share: 3,
    endings: ['completed', 'timeout'],
    fields: waitsBriefly,
    act: signalAfterCall(SHORT_WAIT * 3000),
  },
  neverSignalled: {
    share: 3,
    endings: ['timeout'],
    isGrouped: true,
    fields: (entry, origin) => ({ ...waitsBriefly(), next: { timeout: followUp(entry, origin) } }),
  },
  chained: {
    share: 5,
    endings: ['completed'],
    isGrouped: true,
    fields: (entry, origin) => ({
      next: { completed: { ...followUp(entry, origin), next: { completed: followUp(entry, origin) } } },
    }),
  },
  debounced: {
    share: 3,
    endings: ['completed', 'cancelled'],
    isGrouped: true,
    fields: ({ number, luck }) => ({ replaceKey: `key-${Math.floor(number / 200)}`, delay: luck / 2, maxDelay: 1 }),
  },
  cancelled: {
    share: 3,
    endings: ['cancelled'],
    isGrouped: true,
    fields: waitsWithFollowUps,
    answer: slowly,
    act: cancel,
  },
  queued: {
    share: 13,
    endings: ['completed'],
    // Neighbours share a queue, so that it always has a line.
    fields: ({ number }) => ({ queue: `queue-${Math.floor(number / 50) % QUEUES}` }),
    answer: (attempt) => ({ status: attempt === 1 ? 500 : 200 }),
  },
  polled: {
    share: 4,
    endings: ['completed'],
    fields: (_entry, origin) => ({
      pollConfig: { ...RULE, urlTemplate: `${origin}/poll/{startResult.body.number}`, interval: 0.2 },
    }),
  },
  calledBack: { share: 2, endings: ['completed'], fields: () => ({ callbackConfig: RULE }), act: callBack },
} satisfies Record<string, Kind>;

/** A task that settles at once moves to the history in these seconds. */
const aroundItsMove = ({ luck }: Entry): Promise<void> => pause(9000 + luck * 5000);

async function erase(entry: Entry, caller: Caller): Promise<void> {
  const { status } = await caller.insist('DELETE', `/v1/tasks/${entry.id}`);
  // A 404 follows a try of ours that took effect and got no answer.
  entry.isErased = status === 204 || status === 404;
}

async function revisit(entry: Entry, caller: Caller): Promise<void> {
  await entry.called();
  await aroundItsMove(entry);
  await signal(entry, caller);
  await pause(entry.luck * 3000);
  await caller.insist('POST', `/v1/tasks/${entry.id}/notify`);
}

/** The retry is never due, and is deleted in the end. */
async function retryTwice(entry: Entry, caller: Caller): Promise<void> {
  await cancel(entry, caller);
  for (const _ of [1, 2]) {
    await aroundItsMove(entry);
    entry.retries.add((await caller.insist('POST', `/v1/tasks/${entry.id}/retry`)).json.task?.id);
  }
  for (const id of entry.retries) await caller.insist('DELETE', `/v1/tasks/${id}`);
}

/** These are acted on long after their ending, so they need a retention that lasts. */
export const LATE_KINDS = {
  erasedEarly: { share: 1, endings: [], answer: slowly, act: erase },
  erased: { share: 1, endings: [], act: (entry, caller) => aroundItsMove(entry).then(() => erase(entry, caller)) },
  revisited: { share: 1, endings: ['completed', 'timeout'], fields: waitsBriefly, act: revisit },
  retried: { share: 1, endings: ['cancelled'], fields: () => ({ delay: 86_400 }), act: retryTwice },
} satisfies Record<string, Kind>;

/** These come in bursts, as a fault. The answer is too large for a batch's reply. */
export const LARGE: Kind = { share: 0, endings: ['completed'], bytes: { payload: 1e6, answer: 3e6 } };
