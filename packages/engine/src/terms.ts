// What tasks are found by, in Redis and in the history. Part of the storage format.
//
// A term is a short digest, in parts that go from the wider to the narrower, so that one entry of an index serves several
// filters: each looks for a prefix. Digests can collide, so what an index gives is always checked against the task.
//   host name, port, route
//   value, the name of its metadata field     (an idempotency key is a value with a name of its own)
//   queue, group, schedule or replaceKey
import { hash } from 'node:crypto';
import { scalarText } from '@holdline/core';
import { MAX_SEARCHABLE_FIELDS, MAX_SEARCHABLE_LENGTH, memoize, splitObject } from '@holdline/protocol';
import type { TaskSpec } from './spec.ts';
import type { TaskState } from './state.ts';

export const TERM_LENGTH = 9;
const NARROWER_LENGTH = 2;
const KEY_NAME = '..';
const DEFAULT_PORTS: Record<string, string> = { http: '80', https: '443' };

function digest(text: string, length: number): string {
  return hash('sha256', text, 'base64url').slice(0, length);
}

const narrower = memoize((text: string) => digest(text, NARROWER_LENGTH));

export function hostOfRoute(route: string): [name: string, port: string] {
  const [, scheme = '', name = '', port = DEFAULT_PORTS[scheme] ?? ''] =
    /^(\w+):\/\/([^/]+?)(?::(\d+))?\//.exec(route) ?? [];
  return [name, port];
}

/** `host` is a name, with or without a port. */
export function hostPrefix(host: string): string {
  const [, name, port] = /^(.*?)(?::(\d+))?$/s.exec(host) ?? [];
  return digest(`host ${name}`, TERM_LENGTH - 2 * NARROWER_LENGTH) + (port ? narrower(port) : '');
}

export const routeTerm = memoize((route: string) =>
  (hostPrefix(hostOfRoute(route).join(':')) + narrower(route)).padEnd(TERM_LENGTH, '.'),
);

export const queueTerm = memoize((name: string) => digest(`queue ${name}`, TERM_LENGTH));

export const groupTerm = memoize((name: string) => digest(`group ${name}`, TERM_LENGTH));

export function scheduleTerm(name: string): string {
  return digest(`schedule ${name}`, TERM_LENGTH);
}

export function replaceKeyTerm(key: string): string {
  return digest(`replaceKey ${key}`, TERM_LENGTH);
}

export function valuePrefix(value: string): string {
  return digest(`value ${value}`, TERM_LENGTH - NARROWER_LENGTH);
}

export function metadataTerm([name, value]: [string, string]): string {
  return valuePrefix(value) + narrower(name.slice(0, MAX_SEARCHABLE_LENGTH));
}

export function keyTerm(key: string): string {
  return valuePrefix(key) + KEY_NAME;
}

function isShort(text: string): boolean {
  return text.length <= 2 * MAX_SEARCHABLE_LENGTH && [...text].length <= MAX_SEARCHABLE_LENGTH;
}

/** The fields of metadata that a task is found by, as text. Half of a surrogate pair is read as a URL would carry it. */
export function searchableFields(metadata: string | null): [string, string][] {
  const fields: [string, string][] = [];
  for (const [name, json] of metadata ? splitObject(metadata) : []) {
    const value = scalarText(json);
    if (value === undefined || !isShort(value)) continue;
    if (fields.push([name.toWellFormed(), value.toWellFormed()]) === MAX_SEARCHABLE_FIELDS) break;
  }
  return fields;
}

export function termsFor(route: string, spec: TaskSpec): string {
  const { queue, group, schedule, replaceKey, idempotencyKey, metadata } = spec;
  let terms = routeTerm(route);
  if (queue) terms += queueTerm(queue);
  if (group) terms += groupTerm(group);
  if (schedule) terms += scheduleTerm(schedule.name);
  if (replaceKey) terms += replaceKeyTerm(replaceKey);
  if (idempotencyKey) terms += keyTerm(idempotencyKey);
  return metadata ? terms + searchableFields(metadata).map(metadataTerm).join('') : terms;
}

export function termsOf({ terms = '' }: Pick<TaskState, 'terms'>): string[] {
  return Array.from({ length: terms.length / TERM_LENGTH }, (_, index) =>
    terms.slice(index * TERM_LENGTH, (index + 1) * TERM_LENGTH),
  );
}
