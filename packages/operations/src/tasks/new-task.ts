// From a create request to a task: the rules that span several fields, the presets and the defaults.

import { changeNested, invalid, joinObject, Refusal, toMs } from '@holdline/core';
import { BlockedError } from '@holdline/delivery';
import { BASE_SPEC, headerValue, type TaskSpec } from '@holdline/engine';
import { excerpt, MAX_HOLD, memoize, type PresetName, parseAddress, sampleUrl } from '@holdline/protocol';
import {
  DEFAULT_SETTINGS,
  singleTaskRequest,
  type TaskFields,
  type TaskSettings,
  taskRequest,
  YEAR,
} from '@holdline/protocol/schemas';
import { z } from 'zod';
import { check } from '../check.ts';
import type { Context } from '../context.ts';
import { type Fields, nameIn } from '../follow-ups/nested.ts';
import { dropUnusedWaitTime, withDefaults } from '../providers/defaults.ts';
import type { Provider } from '../providers/provider.ts';
import { type ProviderSet, unknownProvider } from '../providers/providers.ts';
import type { ReadyTask } from './create.ts';
import { dropEmptyFields, FORM_TYPE } from './empty-fields.ts';
import { PRESETS } from './presets.ts';
import { newSignal } from './token.ts';
import { waitProblem, waits } from './waits.ts';

export interface JsonObject {
  value: Record<string, unknown>;
  /** Each field as it was written. */
  texts: Map<string, string>;
}

type Texts = JsonObject['texts'];

export interface RequestHeaders {
  idempotencyKey?: string;
  trace?: Pick<TaskSpec, 'traceparent' | 'tracestate'>;
  /** For a nested request: the base of its URLs for signals. */
  publicUrl?: string | null;
  /** In a batch that has a key: what stands in for a key of the task's own, and the task's text. */
  batch?: { key: string; batchItem: string };
}

/** A timeout frees the queue's turn while the target may still be working, so a queue waits longer. */
const QUEUE_TIMEOUT = 120;
const DEFAULT_WAIT = 3600;

const SINGLE_TASK = z.compile(singleTaskRequest, { strict: true });
const DEFAULT_SPEC: Readonly<TaskSpec> = { ...BASE_SPEC, ...DEFAULT_SETTINGS };
const QUEUE_SPEC: Readonly<TaskSpec> = { ...DEFAULT_SPEC, timeout: QUEUE_TIMEOUT };
const presetSpec = memoize((name: PresetName): Readonly<TaskSpec> => ({ ...DEFAULT_SPEC, ...PRESETS[name] }));
const SETTING_NAMES = new Set(Object.keys(DEFAULT_SETTINGS));

function contradiction(given: TaskFields, payload: string | undefined, willWait: boolean): string | undefined {
  if (payload !== undefined && given.body !== undefined) return 'Send either payload or body, not both.';
  if (payload && FORM_TYPE.test(headerValue(given.headers ?? null, 'content-type') ?? '')) {
    return 'payload is sent as JSON, but the Content-Type in headers is a form. Encode the form and send it as body.';
  }
  if (given.delay !== undefined && given.delayUntil) return 'Send either delay or delayUntil, not both.';
  if (given.delayUntil && Date.parse(given.delayUntil) > Date.now() + toMs(YEAR)) {
    return 'delayUntil must be at most a year ahead.';
  }
  if (given.maxDelay !== undefined && !given.replaceKey) return 'maxDelay is for a task that has a replaceKey.';
  return waitProblem(given, payload, willWait);
}

export function guardUrl({ guard }: Context, field: string, url: string | undefined): void {
  const hostname = url && parseAddress(url).hostname;
  if (hostname && guard.refusesLiteral(hostname)) {
    throw new Refusal(400, 'address_blocked', `${field}: ${new BlockedError(hostname).message}`);
  }
}

function guardUrls(context: Context, { targetUrl, onCompleteUrl, pollConfig }: TaskFields): void {
  guardUrl(context, 'targetUrl', targetUrl);
  guardUrl(context, 'onCompleteUrl', onCompleteUrl);
  if (!pollConfig) return;
  for (const field of ['urlTemplate', 'resultUrlTemplate'] as const) {
    const template = pollConfig[field];
    guardUrl(context, `pollConfig.${field}`, template && sampleUrl(template));
  }
}

function dueTime({ delay, delayUntil }: TaskFields): number | null {
  if (delayUntil) return Date.parse(delayUntil);
  return delay ? Date.now() + toMs(delay) : null;
}

/** What a request gets where it sets nothing. */
function defaultSpec({ preset, queue }: TaskFields): Readonly<TaskSpec> {
  if (preset) return presetSpec(preset);
  return queue ? QUEUE_SPEC : DEFAULT_SPEC;
}

/** Copies the settings that the request has, and none of its other fields. */
function applySettings(spec: Record<keyof TaskSettings, unknown>, given: Partial<TaskSettings>): void {
  for (const name in given) {
    if (SETTING_NAMES.has(name)) spec[name as keyof TaskSettings] = given[name as keyof TaskSettings];
  }
}

export function checked({ value, texts }: JsonObject): TaskFields {
  // A refusal always comes from the whole schema, which can suggest `next` for a misspelt field.
  const single = 'next' in value ? undefined : SINGLE_TASK.safeParse(value).data;
  const given: TaskFields = single ?? check(taskRequest, value);
  dropEmptyFields(given, texts);
  return given;
}

function nest(spec: TaskSpec, texts: Texts, publicUrl: string | null): void {
  const nested = changeNested(texts.get('next') ?? '{}');
  if (nested !== '{}') Object.assign(spec, { nested, publicUrl });
}

/** `own` are the texts of the request itself, by which it is compared with a repeat. */
function toReadyTask(context: Context, given: TaskFields, texts: Texts, sent: RequestHeaders, own = texts): ReadyTask {
  const payload = texts.get('payload');
  const preset = given.preset && PRESETS[given.preset];
  const willWait = waits(given, preset);
  const problem = contradiction(given, payload, willWait);
  if (problem) throw invalid(problem);
  guardUrls(context, given);

  const key = sent.idempotencyKey ?? given.idempotencyKey;
  if (key !== (given.idempotencyKey ?? key))
    throw invalid('idempotencyKey and the Idempotency-Key header differ. Send one.');

  const publicUrl = sent.publicUrl ?? context.publicUrl;
  const spec: TaskSpec = {
    ...defaultSpec(given),
    targetUrl: given.targetUrl,
    headers: given.headers ?? null,
    content: given.body === undefined ? 'payload' : 'body',
    onCompleteUrl: given.onCompleteUrl ?? null,
    delayUntil: dueTime(given),
    metadata: given.metadata ? (texts.get('metadata') ?? null) : null,
    idempotencyKey: key ?? sent.batch?.key ?? null,
    pollConfig: given.pollConfig ?? null,
    traceparent: sent.trace?.traceparent ?? null,
    tracestate: sent.trace?.tracestate ?? null,
    maxHoldTime: Math.min(preset?.maxHoldTime ?? MAX_HOLD, context.config.maxHold),
    signal: willWait || given.callbackConfig ? newSignal(publicUrl) : null,
  };
  if (texts.has('next')) nest(spec, texts, publicUrl);
  applySettings(spec, given);
  spec.maxWaitTime = willWait ? (spec.maxWaitTime ?? DEFAULT_WAIT) : null;

  const idempotency = key === undefined ? sent.batch && { ...sent.batch, texts: own } : { key, texts: own };
  return { spec, body: given.body ?? payload, delay: given.delay, idempotency };
}

export function toProvidersTask(
  context: Context,
  request: JsonObject,
  sent: RequestHeaders,
  provider: Provider,
  own = checked(request),
): ReadyTask {
  const { name, record } = provider;
  if (!provider.isAt(parseAddress(own.targetUrl).origin)) {
    throw invalid(
      `targetUrl must be on an origin of the provider ${name}: ${excerpt(record.origins.join(', '), 300)}.`,
    );
  }
  const merged = withDefaults(request, own, provider.defaults);
  const given = record.defaults.length > 0 ? checked(merged) : own;
  dropUnusedWaitTime(given, own);
  if (given.eventConfig && !record.events) throw invalid(`eventConfig needs the provider ${name} to have events.`);
  const task = toReadyTask(context, given, merged.texts, sent, request.texts);
  task.spec.retryOn = provider.retryOn(task.spec.retryOn);
  return task;
}

/** It keeps the request's follow-ups, and does not check what spans their fields. */
export function toTask(
  context: Context,
  request: JsonObject,
  sent: RequestHeaders,
  providers: ProviderSet,
  given = checked(request),
): ReadyTask {
  if (given.provider) {
    const provider = providers.get(given.provider);
    if (!provider) throw unknownProvider(given.provider);
    return toProvidersTask(context, request, sent, provider, given);
  }
  if (given.eventConfig) throw invalid('eventConfig needs a provider, whose events the task waits for.');
  return toReadyTask(context, given, request.texts, sent);
}

/** For a follow-up, or a schedule's task. Its own follow-ups are judged when their time comes. */
export function toNestedTask(
  context: Context,
  fields: Fields,
  sent: RequestHeaders,
  providers: ProviderSet,
): ReadyTask {
  const texts = new Map(fields);
  texts.delete('fill');
  const value = JSON.parse(joinObject([...texts].filter(([name]) => name !== 'next')));
  return toTask(context, { value, texts }, sent, providers);
}

/** For a nested request that is no longer valid: enough of it to show that it failed, and to go on from there. */
export function bareTask(fields: Fields, { publicUrl = null }: RequestHeaders): ReadyTask {
  const metadata = fields.get('metadata');
  const spec: TaskSpec = {
    ...DEFAULT_SPEC,
    targetUrl: nameIn(fields, 'targetUrl')?.trim() as string,
    onCompleteUrl: nameIn(fields, 'onCompleteUrl')?.trim() ?? null,
    group: nameIn(fields, 'group') ?? null,
    metadata: metadata?.[0] === '{' ? metadata : null,
  };
  nest(spec, fields, publicUrl);
  return { spec };
}
