import type { Outcome, Status } from './api.ts';

/** A task, as the API shows it or as the store holds it. */
interface Failed {
  status: Status;
  error?: string | null;
  signalled?: boolean;
  isUncalled?: boolean;
  attempts?: { outcome?: Outcome | null; statusCode?: number | null; error?: string | null }[];
}

/** Why a task failed, in so few forms that an outage is one or two of them. */
export interface Cause {
  name: string;
  /** The same request may well succeed later, as after an outage and not after a declined card. */
  transient: boolean;
}

const TRANSIENT_4XX = [408, 429];

/** All but those that are a status code. */
export const CAUSES = {
  timeout: { name: 'No answer in time', transient: true },
  network_error: { name: 'Network error', transient: true },
  interrupted: { name: 'Worker interrupted', transient: true },
  blocked: { name: 'Address not allowed', transient: false },
  /** The target did the work, so the same request would do it twice. */
  unusable: { name: 'Answered 2xx, but too long or unreadable', transient: false },
  /** By `responseConfig`, as for `200 {"ok": false}`. */
  declined: { name: 'Answered 2xx, but declined', transient: false },
  reported: { name: 'Failed by a signal, callback or poll', transient: false },
  expired: { name: 'The wait ran out', transient: false },
  unstarted: { name: 'Too long in the queue', transient: false },
  uncalled: { name: 'Its request could not be put together', transient: false },
  cancelled: { name: 'Cancelled', transient: false },
} satisfies Record<string, Cause>;

export function causeOf({ status, error, signalled, isUncalled, attempts = [] }: Failed): Cause {
  const last = attempts.at(-1);
  if (isUncalled) return CAUSES.uncalled;
  if (status === 'cancelled') return CAUSES.cancelled;
  if (status === 'timeout') return last ? CAUSES.expired : CAUSES.unstarted;
  // A signal can fail a task between two retries. Then the last attempt's error is not the task's.
  if (signalled || !last?.outcome || !last.error || !error?.endsWith(last.error)) return CAUSES.reported;
  const code = last.statusCode ?? 0;
  if (last.outcome === 'success') return CAUSES.declined;
  if (code >= 200 && code < 300) return CAUSES.unusable;
  if (last.outcome !== 'http_error') return CAUSES[last.outcome];
  return { name: `HTTP ${code}`, transient: code >= 500 || TRANSIENT_4XX.includes(code) };
}

/** The name of the cause that a person means, as by `503`, `5xx` or `network_error`. Other text is left as it is. */
export function causeNamed(text: string): string {
  const given = text.trim().toLowerCase();
  const code = /^(?:http ?)?([3-5](?:\d\d|xx))$/.exec(given)?.[1];
  if (code) return `HTTP ${code}`;
  return (
    Object.entries(CAUSES).find(([key, { name }]) => given === key || given === name.toLowerCase())?.[1].name ?? text
  );
}

/** Why a replay leaves out a task, and what a person is told. */
export const LEFT_OUT_REASONS = {
  declined: 'declined by the target, or blocked',
  reported: 'failed by a signal, callback or poll',
  expired: 'their time ran out',
  answered: 'the target answered 2xx',
  followedUp: 'their ending made a follow-up',
  replaced: 'replaced by a later task',
  uncalled: 'their request could not be put together',
  otherCause: 'their cause was not named',
  outcomeUnknown: 'outcome unknown, so the target may have acted on them',
  overtaken: 'retried by someone else, or dropped, before their turn',
} as const;
export type LeftOutReason = keyof typeof LEFT_OUT_REASONS;
