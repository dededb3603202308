// How the command and the dashboard both show trouble.
import type { Destination, HeldBy } from './wire.generated.ts';

/** Why a task waits, to follow "because". */
export const HELD_BY_IN_WORDS: Record<HeldBy, string> = {
  outage: 'its destination is down, or only just back',
  overload: 'its destination is overloaded',
  rate_limit: "it waits for its turn under its destination's rate limit",
  pause: 'its destination is paused',
  queue: 'it waits for its turn in its queue',
  slots: 'its route, its origin or the workers have no free slot',
  memory: 'memory is short',
};

const URGENCY = { down: 3, paused: 2, slowed: 1, healthy: 0 };

const LEAST_SILENCE = 5;

/** Whether it has kept silent for far longer than it usually takes. No hold begins until calls have timed out. */
export function isHanging({ state, silentFor, p95Ms }: Destination): boolean {
  return state === 'healthy' && (silentFor ?? 0) > Math.max(LEAST_SILENCE, (2 * p95Ms) / 1000);
}

function urgencyOf(destination: Destination): number {
  return isHanging(destination) ? URGENCY.slowed : URGENCY[destination.state];
}

function failedCalls({ count, errorRate, timeoutRate }: Destination): number {
  return count * (errorRate + timeoutRate);
}

/** By state, then by failed calls and not by their rate, which would put a route with one bad call above an outage. */
export function worstFirst(a: Destination, b: Destination): number {
  return urgencyOf(b) - urgencyOf(a) || failedCalls(b) - failedCalls(a);
}
