// From a task that is ready to the operation that stores it.
import { type Keyring, routeOf, toMs } from '@holdline/core';
import {
  type Args,
  BASE_SPEC,
  encodeSpec,
  encryptSpec,
  type TaskSpec,
  type TaskState,
  termsFor,
} from '@holdline/engine';
import { followUpsIn, providersIn } from '../follow-ups/nested.ts';
import type { ReadyTask } from './create.ts';
import { holdFields } from './hold-fields.ts';
import { digest, fingerprintOf, type Idempotency, isGiven } from './repeats.ts';

/** What decides the shard of a task, if anything does. */
export function shardName({ spec, idempotency }: ReadyTask): string | undefined {
  return spec.queue ?? spec.replaceKey ?? idempotency?.key;
}

/** A provider's default queue is not the key's scope, since it may change between a request and its repeat. */
function keyDigest({ queue, replaceKey }: TaskSpec, { key, texts }: Idempotency): string {
  if (isGiven(texts, 'queue')) return digest(JSON.stringify([queue, key]));
  return digest(JSON.stringify(replaceKey ? [null, key, replaceKey] : [null, key]));
}

export function createArgs(id: string, task: ReadyTask, keyring: Keyring): Args<'create'> {
  const { spec, body, delay, idempotency } = task;
  const route = routeOf(spec.targetUrl);
  const state: TaskState = {
    status: 'pending',
    route,
    terms: termsFor(route, spec),
    retentionMs: spec.retention === null ? undefined : toMs(spec.retention),
    webhookRoute: spec.onCompleteUrl ? routeOf(spec.onCompleteUrl) : undefined,
    ...holdFields(spec, keyring),
    provider: spec.provider ?? undefined,
    queue: spec.queue ?? undefined,
    priority: spec.priority === BASE_SPEC.priority ? undefined : spec.priority,
    key: idempotency && keyDigest(spec, idempotency),
    fingerprint: idempotency && fingerprintOf(spec, idempotency, keyring),
  };
  if (spec.group) state.group = spec.group;
  if (spec.replaceKey) state.replaceKey = digest(JSON.stringify([spec.queue, spec.replaceKey]));
  if (spec.nested) {
    const providers = providersIn(spec.nested);
    state.followUps = followUpsIn(spec.nested, spec.group);
    state.providers = providers.length > 0 ? providers : undefined;
  }
  return {
    id,
    state,
    keepsToken: spec.signal?.taskId ? true : undefined,
    spec: encodeSpec(encryptSpec(spec, keyring)),
    body,
    delayMs: delay && toMs(delay),
    notBefore: delay === undefined ? (spec.delayUntil ?? undefined) : undefined,
    maxDelayMs: spec.maxDelay === null ? undefined : toMs(spec.maxDelay),
    maxTotalMs: spec.maxTotalTime ? toMs(spec.maxTotalTime) : undefined,
    maxQueueMs: spec.maxQueueTime ? toMs(spec.maxQueueTime) : undefined,
  };
}
