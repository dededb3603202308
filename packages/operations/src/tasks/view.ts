// A task as JSON text for callers. Text, because the payload, the metadata and results go in as they were written.

import { flatText, redactNested, redactRequestHeaders, redactUrl, withField } from '@holdline/core';
import { type AttemptState, createdAt, outgoingKeyOf, redactPollConfig, type TaskRecord } from '@holdline/engine';
import { type Attempt, isEnding, memoize, type SignalledTask, type Task } from '@holdline/protocol';
import { DEFAULT_SETTINGS, type TaskSettings } from '@holdline/protocol/schemas';

type TextFields =
  'headers' | 'next' | 'payload' | 'body' | 'metadata' | 'result' | 'response' | 'lateSignal' | 'progress';

/** A task has several times, mostly of the last few seconds, and formatting a date is slow. */
const isoSecond = memoize((second: number) => new Date(second * 1000).toISOString().slice(0, -'000Z'.length));

const iso = memoize((time: number): string => {
  const second = Math.floor(time / 1000);
  return flatText(isoSecond(second), String(time - second * 1000).padStart(3, '0'), 'Z');
});

function isoOrNull(time: number | null | undefined): string | null {
  return time ? iso(time) : null;
}

function showAttempt({ at, ms, outcome, statusCode, error }: AttemptState, index: number): Attempt {
  return {
    number: index + 1,
    startedAt: iso(at),
    durationMs: ms ?? null,
    outcome: outcome ?? null,
    statusCode: statusCode ?? null,
    error: error ?? null,
  };
}

function plainFields({ id, spec, state }: TaskRecord): Omit<Task, TextFields | keyof TaskSettings> {
  const { status, attempts = [], webhook } = state;
  return {
    id,
    status,
    targetUrl: redactUrl(spec.targetUrl),
    route: state.route,
    waitForSignal: spec.signal !== null,
    onCompleteUrl: spec.onCompleteUrl && redactUrl(spec.onCompleteUrl),
    delayUntil: isoOrNull(spec.delayUntil),
    pollConfig: spec.pollConfig && redactPollConfig(spec.pollConfig),
    idempotencyKey: spec.idempotencyKey,
    heldBy: state.isPostponed ? 'outage' : (state.heldBy ?? null),
    retryCount: Math.max(attempts.length - 1, 0),
    attempts: attempts.map(showAttempt),
    error: state.error ?? null,
    outcomeUnknown: state.unanswered === true && isEnding(status) && status !== 'completed',
    outgoingKey: outgoingKeyOf(id, spec),
    retryOf: state.retryOf ?? null,
    retriedAs: state.retriedAs ?? null,
    nextTask: state.nextTask ?? null,
    previousTask: spec.previousTask,
    replacedBy: state.replacedBy ?? null,
    schedule: spec.schedule && { name: spec.schedule.name, at: iso(spec.schedule.at) },
    webhook: webhook ? { status: webhook.status, attempts: webhook.attempts, error: webhook.error ?? null } : null,
    createdAt: iso(createdAt(id)),
    startedAt: isoOrNull(attempts[0]?.at),
    nextAttemptAt: status === 'delayed' ? isoOrNull(state.dueAt) : null,
    waitExpiresAt:
      attempts.length > 0 && state.deadline
        ? iso(Math.min(state.deadline, state.finalDeadline ?? state.deadline))
        : null,
    completedAt: isoOrNull(state.endedAt),
  };
}

const SETTINGS = Object.entries(DEFAULT_SETTINGS).map(([name, byDefault], index) => ({
  name: name as keyof TaskSettings,
  byDefault,
  mark: 2 ** index,
  defaultJson: `,"${name}":${JSON.stringify(byDefault)}`,
}));

/** The JSON of the settings that are at their defaults. `changed` is the sum of the others' marks. */
const defaultsJson = memoize((changed: number) =>
  SETTINGS.map(({ defaultJson, mark }) => (Math.floor(changed / mark) % 2 ? '' : defaultJson)).join(''),
);

/** The JSON of `fields` and the settings, without the closing brace. */
function withSettings(fields: Record<string, unknown>, settings: TaskSettings): string {
  let changed = 0;
  for (const { name, byDefault, mark } of SETTINGS) {
    if (settings[name] === byDefault) continue;
    fields[name] = settings[name];
    changed += mark;
  }
  return JSON.stringify(fields).slice(0, -1) + defaultsJson(changed);
}

function lateSignal({ state: { late }, lateResult = 'null' }: TaskRecord): string {
  if (!late) return 'null';
  const fields = { status: late.status, error: late.error ?? null, receivedAt: iso(late.at) };
  return withField(JSON.stringify(fields), 'result', lateResult);
}

function progressOf({ state: { progressAt }, progress }: TaskRecord): string {
  return progressAt && progress ? `{"value":${progress},"at":"${iso(progressAt)}"}` : 'null';
}

/** All but the request's headers, body and follow-ups, and without the closing brace. */
function opening(task: TaskRecord): string {
  const { spec, result = 'null', response = 'null' } = task;
  const plain = withSettings(plainFields(task), spec);
  return `${plain},"metadata":${spec.metadata},"result":${result},"response":${response},"progress":${progressOf(task)},"lateSignal":${lateSignal(task)}`;
}

export function taskJson(task: TaskRecord): string {
  const { spec, body } = task;
  const headers = JSON.stringify(redactRequestHeaders(spec.headers));
  const next = spec.nested ? `,"next":${redactNested(spec.nested)}` : '';
  const request = `${opening(task)}${next},"headers":${headers}`;
  if (task.isBodyOmitted) return `${request}}`;
  const content = spec.content === 'body' ? `"body":${JSON.stringify(body ?? null)}` : `"payload":${body ?? 'null'}`;
  return `${request},${content}}`;
}

export function webhookJson(task: TaskRecord): string {
  const { id, spec, state } = task;
  const fields = state.webhook?.slim ? `${opening({ id, spec, state })},"resultOmitted":true` : opening(task);
  return `{"event":"task.${state.status}","task":${fields}}}`;
}

/** The holder of a token is not shown the request. */
export function signalledJson(task: TaskRecord): string {
  const { id, status, error, createdAt, startedAt, waitExpiresAt, completedAt } = plainFields(task);
  const fields: Omit<SignalledTask, 'result'> = { id, status, error, createdAt, startedAt, waitExpiresAt, completedAt };
  return withField(JSON.stringify(fields), 'result', (isEnding(status) && task.result) || 'null');
}
