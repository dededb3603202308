import { isEnding, type Task, type TaskPage } from '@holdline/protocol';
import type { Caller } from './caller.ts';
import { type Entry, endingOf } from './entry.ts';
import type { Load } from './load.ts';
import { type SequenceFinding, sequenceFindings } from './sequence.ts';

/** The ways in which a task can have been wronged, judged by what was seen of it and by what Holdline now says. */
const CHECKS = {
  'ended twice': ({ webhooks }, task) => webhooks.some((ending) => ending !== endingOf(task)),
  'ended wrongly': ({ kind }, { status }) => !kind.endings.some((ending) => ending === status),
  // A hold cannot save the attempts that Holdline's own faults take.
  'failed by its provider': ({ kind }, { status, attempts }) =>
    kind.hasDefaultRetries === true &&
    status === 'failed' &&
    attempts.every(({ outcome }) => outcome !== 'interrupted'),
  'called too often': ({ calls }, { maxRetries, attempts }) =>
    attempts.length > maxRetries + 1 ||
    calls.some(({ attempt }) => attempt > attempts.length) ||
    new Set(calls.map(({ attempt }) => attempt)).size < calls.length,
  'answer and webhook disagree': ({ promised }, { status }) => promised !== undefined && promised !== status,
  'webhooks missing': ({ webhooks }) => webhooks.length === 0,
  'change lost': ({ token, promised, retries }, { lateSignal, retriedAs }) =>
    (token !== undefined && promised === 'timeout' && !lateSignal) || [...retries].some((id) => id !== retriedAs),
} satisfies Record<string, (entry: Entry, task: Task) => boolean>;

type Finding =
  | keyof typeof CHECKS
  | SequenceFinding
  | 'lost'
  | 'made twice'
  | 'listed twice'
  | 'miscounted'
  | 'back after its erasure'
  | 'out of order'
  | 'called with a wrong body'
  | '5xx but 503';

export interface Ledger {
  accepted: number;
  /** Each lists what was wronged, mostly by task id. All are empty after a clean run. */
  findings: Record<Finding, string[]>;
  interruptedAttempts: number;
  repeatedWebhooks: number;
  /** From the start of an interrupted attempt to the next attempt. */
  longestRecoveryMs: number;
}

interface Case {
  entry: Entry;
  task: Task;
}

interface Listing {
  stored: Map<string, Task>;
  repeated: string[];
  /** Of every page. */
  totals: Set<number | null>;
}

/** With a history, the last tasks move while this runs. */
async function readAll(caller: Caller): Promise<Listing> {
  const listing: Listing = { stored: new Map(), repeated: [], totals: new Set() };
  for (let cursor: string | null = ''; cursor !== null;) {
    const path: string = `/v1/tasks?limit=100${cursor && `&cursor=${cursor}`}`;
    const { tasks, pagination }: TaskPage = (await caller.insist('GET', path)).json;
    for (const task of tasks) {
      if (listing.stored.has(task.id)) listing.repeated.push(task.id);
      listing.stored.set(task.id, task);
    }
    listing.totals.add(pagination.total);
    cursor = pagination.nextCursor;
  }
  return listing;
}

/**
 * Tasks that were called before an earlier one of their queue was done. Ids sort in the order of acceptance.
 * Only answered calls count: one that was aborted may reach the target at any time.
 */
function outOfOrder(cases: Case[]): string[] {
  const reached = new Map<string | null, number>();
  const queued = cases.filter(({ task }) => task.queue).sort((a, b) => (a.task.id < b.task.id ? -1 : 1));
  return queued.flatMap(({ entry, task }) => {
    const answered = entry.calls.filter(({ attempt }) => task.attempts[attempt - 1]?.statusCode);
    const positions = answered.map(({ position }) => position);
    const before = reached.get(task.queue) ?? -1;
    reached.set(task.queue, Math.max(before, ...positions));
    return Math.min(...positions) < before ? task.id : [];
  });
}

function recoveriesMs({ attempts }: Task): number[] {
  return attempts.flatMap(({ outcome, startedAt }, index) => {
    const next = attempts[index + 1];
    return outcome === 'interrupted' && next ? Date.parse(next.startedAt) - Date.parse(startedAt) : [];
  });
}

/** Accounts for every task that the load had accepted. */
export async function drawUpLedger(load: Load): Promise<Ledger> {
  const { entries, caller, provider } = load;
  const { stored, repeated, totals } = await readAll(caller);
  const miscounted = [...totals].flatMap((total) => (total === stored.size ? [] : `${total} for ${stored.size}`));
  const sequence = sequenceFindings(load, stored);
  const back: string[] = [];
  const cases: Case[] = [];
  const lost: string[] = [];
  for (const entry of entries) {
    const id = entry.id as string;
    const task = stored.get(id);
    stored.delete(id);
    if (entry.isErased) back.push(...(task ? [id] : []));
    else if (task && isEnding(task.status)) cases.push({ entry, task });
    else lost.push(id);
  }
  const checked = Object.entries(CHECKS).map(([name, isWronged]) => [
    name,
    cases.filter(({ entry, task }) => isWronged(entry, task)).map(({ task }) => task.id),
  ]);
  const recoveries = cases.flatMap(({ task }) => recoveriesMs(task));
  return {
    accepted: entries.length,
    findings: {
      lost,
      'made twice': [...stored.values()].flatMap(({ id, previousTask, schedule }) =>
        previousTask || schedule ? [] : id,
      ),
      'listed twice': repeated,
      miscounted,
      'back after its erasure': back,
      ...(Object.fromEntries(checked) as Record<keyof typeof CHECKS, string[]>),
      'out of order': outOfOrder(cases),
      ...sequence,
      'called with a wrong body': provider.garbled.map(({ id }) => id as string),
      '5xx but 503': caller.surprises,
    },
    interruptedAttempts: recoveries.length,
    repeatedWebhooks: entries.reduce((sum, { webhooks }) => sum + Math.max(webhooks.length - 1, 0), 0),
    longestRecoveryMs: recoveries.reduce((longest, ms) => Math.max(longest, ms), 0),
  };
}

/** The findings that are not empty. */
export function wrongs({ findings }: Ledger): Record<string, string[]> {
  return Object.fromEntries(Object.entries(findings).filter(([, cases]) => cases.length > 0));
}
