import type { Outcome } from '@holdline/client/protocol';
import type { TaskState } from '@holdline/core';

/** Why a task failed, in so few forms that an outage is one or two of them. */
export interface Cause {
  name: string;
  /** The same request may well succeed later, as after an outage and not after a declined card. */
  transient: boolean;
}

const TRANSIENT_4XX = [408, 429];

const UNANSWERED: Partial<Record<Outcome, Cause>> = {
  timeout: { name: 'No answer in time', transient: true },
  network_error: { name: 'Network error', transient: true },
  interrupted: { name: 'Worker interrupted', transient: true },
  blocked: { name: 'Address not allowed', transient: false },
};

const REPORTED: Cause = { name: 'Failed by a signal, callback or poll', transient: false };

export function causeOf({ status, error, attempts = [] }: TaskState): Cause {
  const last = attempts.at(-1);
  if (status === 'timeout') return { name: last ? 'The wait ran out' : 'Too long in the queue', transient: false };
  // A signal can fail a task between two retries. Then the last attempt's error is not the task's.
  if (!last?.outcome || !last.error || !error?.endsWith(last.error)) return REPORTED;
  const { outcome, code = 0 } = last;
  return UNANSWERED[outcome] ?? { name: `HTTP ${code}`, transient: code >= 500 || TRANSIENT_4XX.includes(code) };
}
