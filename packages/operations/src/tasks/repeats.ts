// Whether a create under a known idempotency key is a repeat. A task keeps only a digest of its request, so the fields
// that differ are worked out from the stored task, and only for a refusal.
import { hash } from 'node:crypto';
import {
  changeNested,
  isCredentialHeader,
  joinObject,
  type Keyring,
  Refusal,
  sortedFields,
  toMs,
  withoutUrlCredentials,
} from '@holdline/core';
import { createdAt, saltedFormat1Fingerprint, type TaskRecord, type TaskSpec } from '@holdline/engine';
import { DEFAULT_SETTINGS } from '@holdline/protocol/schemas';
import type { ReadyTask } from './create.ts';
import { decryptedSpec } from './reads.ts';

export interface Idempotency {
  key: string;
  /** The request's top-level fields as they were written. */
  texts: Map<string, string>;
  /** Under a batch's key: the whole text of the task, which is what format 1 compared. */
  batchItem?: string;
}

const DIGEST_LENGTH = 22;
/** These are compared as they were read, in which an empty field is one left out. */
const RULES = ['responseConfig', 'callbackConfig', 'eventConfig'] as const;
/** A task's id and its due time are read off the clock at slightly different moments. */
const DELAY_TOLERANCE_MS = 1000;

/** 132 bits. */
export function digest(text: string): string {
  return hash('sha256', text, 'base64url').slice(0, DIGEST_LENGTH);
}

/** The same for requests that differ only in the order and spacing of their top level, or in a null. */
function requestText(texts: Iterable<[string, string]>): string {
  const meant = [...texts].filter(
    ([name, text]) => name !== 'idempotencyKey' && (text !== 'null' || name === 'payload'),
  );
  return joinObject(sortedFields(meant));
}

/** The fields that can hold credentials, as JSON, each URL put through `url` and each header through `counts`. */
function fieldsWithCredentials(
  { targetUrl, onCompleteUrl, headers, pollConfig, nested }: TaskSpec,
  url = withoutUrlCredentials,
  counts = (name: string): boolean => !isCredentialHeader(name),
): [string, string][] {
  const counted = (all: TaskSpec['headers']): [string, string][] =>
    sortedFields(
      Object.entries(all ?? {}).flatMap(([name, value]): [string, string][] =>
        counts(name) ? [[name.toLowerCase(), value]] : [],
      ),
    );
  const poll = pollConfig && {
    ...pollConfig,
    urlTemplate: url(pollConfig.urlTemplate),
    resultUrlTemplate: pollConfig.resultUrlTemplate && url(pollConfig.resultUrlTemplate),
  };
  return [
    ['targetUrl', JSON.stringify(url(targetUrl))],
    ['onCompleteUrl', JSON.stringify(onCompleteUrl && url(onCompleteUrl))],
    ['headers', JSON.stringify(counted(headers))],
    ['pollConfig', JSON.stringify(poll)],
    ['next', nested ? changeNested(nested, { url, headers: (all) => Object.fromEntries(counted(all)) }) : '{}'],
  ];
}

export function isGiven(texts: Idempotency['texts'], name: string): boolean {
  return (texts.get(name) ?? 'null') !== 'null';
}

/** Its first character tells it from one of format 1, in which credentials counted. */
export function fingerprintOf(spec: TaskSpec, { texts }: Idempotency, keyring: Keyring): string {
  const meant = new Map(texts);
  // Only what the request has counts, since the rest may come from a provider's defaults, which can change.
  for (const [name, json] of fieldsWithCredentials(spec))
    if (name === 'headers' || isGiven(texts, name)) meant.set(name, json);
  for (const name of RULES) if (isGiven(texts, name)) meant.set(name, JSON.stringify(spec[name]));
  return `2${keyring.digest(requestText(meant))}`;
}

function isOfFormat1({ state }: TaskRecord): boolean {
  return state.fingerprint?.[0] === '1';
}

function comparable(
  { spec, body }: Pick<TaskRecord, 'spec' | 'body'>,
  credentialsCount: boolean,
): Map<string, unknown> {
  const settings = Object.keys(DEFAULT_SETTINGS) as (keyof TaskSpec)[];
  return new Map<string, unknown>([
    ...(credentialsCount ? fieldsWithCredentials(spec, String, Boolean) : fieldsWithCredentials(spec)),
    ['payload', spec.content === 'payload' ? body : undefined],
    ['body', spec.content === 'body' ? body : undefined],
    ['metadata', spec.metadata],
    ['waitForSignal', spec.signal !== null],
    ...settings.map((name): [string, unknown] => [name, JSON.stringify(spec[name])]),
  ]);
}

function delayDiffers({ id, spec }: TaskRecord, { delay, spec: { delayUntil } }: ReadyTask): boolean {
  if (!(delay && spec.delayUntil)) return spec.delayUntil !== delayUntil;
  return Math.abs(spec.delayUntil - createdAt(id) - toMs(delay)) > DELAY_TOLERANCE_MS;
}

function differingFields(old: TaskRecord, task: ReadyTask): string[] {
  const [before, now] = [
    comparable({ ...old, spec: decryptedSpec(old) }, isOfFormat1(old)),
    comparable(task, isOfFormat1(old)),
  ];
  // Format 1 had another default for it.
  if (isOfFormat1(old) && task.spec.maxResponseBytes === null) now.delete('maxResponseBytes');
  const names = [...now].flatMap(([name, value]) => (before.get(name) === value ? [] : name));
  if (delayDiffers(old, task)) names.push(task.idempotency?.texts.has('delayUntil') ? 'delayUntil' : 'delay');
  return names;
}

/** For a request whose fingerprint is not that of the task with its key. Undefined if it is a repeat all the same. */
export function conflictWith(
  old: TaskRecord,
  task: ReadyTask,
  { texts, batchItem }: Idempotency,
  keyring: Keyring,
): Refusal | undefined {
  if (old.state.fingerprint === saltedFormat1Fingerprint(digest(batchItem ?? requestText(texts)), keyring))
    return undefined;
  const difference =
    differingFields(old, task).join(', ') ||
    `${task.delay ? 'delay, or in ' : ''}how a field is written, or whether one is given at its default`;
  const message = `This Idempotency-Key made the task ${old.id}, whose request differs in ${difference}. Use a new key.`;
  return new Refusal(409, 'idempotency_conflict', message);
}
