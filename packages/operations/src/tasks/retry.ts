import { Refusal, toMs } from '@holdline/core';
import { outgoingKeyOf, type TaskRecord, type TaskSpec, type TaskState } from '@holdline/engine';
import type { RetryRequest } from '@holdline/protocol';
import { decryptedSpec } from './reads.ts';
import { newSignal } from './token.ts';

const BARS = {
  followedUp: 'Its ending has made a follow-up, which a retry could contradict. Create a new task instead.',
  replaced: 'It was replaced by a later task with its replaceKey.',
  uncalled: 'Its request could not be put together, so there is nothing to send again. Create a new task instead.',
};

/** What keeps a task from being retried, whatever its status. It is lua/ops/create.lua that decides. */
export function barToRetry(state: TaskState): keyof typeof BARS | undefined {
  if (state.nextTask || state.owesFollowUp) return 'followedUp';
  if (state.replacedBy) return 'replaced';
  return state.isUncalled ? 'uncalled' : undefined;
}

export function notRetryable(state: TaskState): Refusal {
  const bar = barToRetry(state);
  const message = bar
    ? `The task cannot be retried. ${BARS[bar]}`
    : 'Only a task that ended as failed, timeout or cancelled can be retried.';
  return new Refusal(409, 'not_retryable', message);
}

function dueTime({ delayUntil }: TaskSpec, delay: number | undefined): number | null {
  if (delay !== undefined) return delay ? Date.now() + toMs(delay) : null;
  return delayUntil && delayUntil > Date.now() ? delayUntil : null;
}

/** The same request again. It keeps the token and its URLs, which may be in the body, unless it is `fresh`. */
export function retrySpec(old: TaskRecord, request: RetryRequest, publicUrl?: string): TaskSpec {
  const [id, spec] = [old.id, decryptedSpec(old)];
  const { fresh, headers = {}, delay } = request;
  const replaced = Object.keys(headers).map((name) => name.toLowerCase());
  if (fresh) replaced.push('idempotency-key');
  const kept = Object.entries(spec.headers ?? {}).filter(([name]) => !replaced.includes(name.toLowerCase()));
  const merged = [...kept, ...Object.entries(headers)];
  return {
    ...spec,
    headers: merged.length > 0 ? Object.fromEntries(merged) : null,
    delayUntil: dueTime(spec, delay),
    signal: spec.signal && (fresh ? newSignal(publicUrl ?? spec.signal.publicUrl) : { taskId: id, ...spec.signal }),
    pollValues: null,
    idempotencyKey: null,
    replaceKey: null,
    maxDelay: null,
    group: null,
    outgoingKey: fresh ? null : outgoingKeyOf(id, spec),
  };
}
