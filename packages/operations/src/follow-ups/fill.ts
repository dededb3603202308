// Puts a follow-up's request together: what it inherits, and the values that it copies from the previous task.
import {
  excerpt,
  fillPlaceholders,
  findInJson,
  invalid,
  joinObject,
  Message,
  NoPlaceError,
  scalarText,
  TemplateError,
  withValueAt,
} from '@holdline/core';
import type { TaskRecord } from '@holdline/engine';
import {
  type HttpResult,
  MAX_DEPTH,
  MAX_TASK_BYTES,
  PREVIOUS_PLACEHOLDER,
  splitObject,
  TooDeepError,
} from '@holdline/protocol';
import { taskJson } from '../tasks/view.ts';
import { type Fields, nameIn } from './nested.ts';

/** The JSON text of each value that a follow-up reads, by its path in the previous task. */
export type Values = Map<string, string | undefined>;

const MAX_URL_VALUE = 8192;
const SHOWN_PATH = 200;

function objectIn(fields: Fields, name: string): string | undefined {
  const json = fields.get(name);
  return json?.[0] === '{' ? json : undefined;
}

function fillsOf(fields: Fields): [place: string, path: string][] {
  return Object.entries(JSON.parse(objectIn(fields, 'fill') ?? '{}'));
}

function pathsInUrl(fields: Fields): string[] {
  return Array.from((nameIn(fields, 'targetUrl') ?? '').matchAll(PREVIOUS_PLACEHOLDER), ([, , path = '']) => path);
}

/** Each once. */
export function pathsRead(fields: Fields): string[] {
  return [...new Set([...pathsInUrl(fields), ...fillsOf(fields).map(([, path]) => path)])];
}

/** Gives the JSON text at a path in a task as the API shows it. A path goes on into an answer's JSON, form or XML. */
export function readerOf(task: TaskRecord): (path: string) => string | undefined {
  const request = splitObject(taskJson({ ...task, result: undefined, response: undefined }), Infinity, Infinity);
  const fields = request.set('result', task.result ?? 'null').set('response', task.response ?? 'null');
  // A signal's result is its sender's own JSON, whatever it looks like.
  const answers = { response: task.response, result: task.state.signalled ? undefined : task.result };
  const messages = new Map<string, Message | undefined>();
  const messageIn = (name: keyof typeof answers): Message | undefined => {
    const json = answers[name];
    const isHttp = json?.startsWith('{"statusCode":');
    if (!messages.has(name))
      messages.set(name, isHttp ? new Message(JSON.parse(json as string) as HttpResult) : undefined);
    return messages.get(name);
  };
  return (path) => {
    const [name = '', part, ...rest] = path.split('.');
    const message = rest.length > 0 && (name === 'result' || name === 'response') ? messageIn(name) : undefined;
    if (message && part === 'body') return message.jsonAt(rest.join('.'));
    if (message && part === 'headers') return findInJson(fields.get(name), [part, rest.join('.').toLowerCase()]);
    return findInJson(fields.get(name), part === undefined ? [] : [part, ...rest]);
  };
}

/** Its own `group` and its own fields of `metadata` come first. */
export function inheriting(fields: Fields, metadata: string | null, group: string | undefined): Fields {
  const request = new Map(fields);
  if (group && !nameIn(fields, 'group')) request.set('group', JSON.stringify(group));
  const own = objectIn(fields, 'metadata');
  if (metadata)
    request.set('metadata', own ? joinObject(new Map([...splitObject(metadata), ...splitObject(own)])) : metadata);
  return request;
}

function filledUrl(template: string, paths: string[], values: Values): string {
  const texts = paths.map((path): [string, string] => {
    const text = scalarText(values.get(path));
    const shown = `{previous.${excerpt(path, SHOWN_PATH)}}`;
    if (!text) throw invalid(`The previous task has no text or number at ${shown}, which targetUrl needs.`);
    if (text.length > MAX_URL_VALUE) throw invalid(`${shown} is too long to go in a URL.`);
    return [path, text];
  });
  try {
    return fillPlaceholders(template, PREVIOUS_PLACEHOLDER, Object.fromEntries(texts));
  } catch (error) {
    throw error instanceof TemplateError ? invalid(excerpt(error.message, 2 * SHOWN_PATH)) : error;
  }
}

function fillPlace(request: Fields, place: string, path: string, value: string | undefined): void {
  const [field = '', ...names] = place.split('.');
  const shown = `fill's ${excerpt(place, SHOWN_PATH)}`;
  if (value === undefined)
    throw invalid(`The previous task has nothing at ${excerpt(path, SHOWN_PATH)}, which ${shown} needs.`);
  const old = request.get(field);
  if ((old?.length ?? 0) + value.length > MAX_TASK_BYTES) throw invalid(`With ${shown}, the task is over 1 MiB.`);
  try {
    const json = withValueAt(old === '""' ? undefined : old, names, value);
    splitObject(`{"":${json}}`);
    request.set(field, json);
  } catch (error) {
    if (error instanceof TooDeepError) throw invalid(`With ${shown}, JSON is nested over ${MAX_DEPTH} deep.`);
    throw error instanceof NoPlaceError ? invalid(`${shown} ${error.message}.`) : error;
  }
}

/** The request with the values in their places. Throws a Refusal that names the path of one that is missing. */
export function filled(fields: Fields, values: Values): Fields {
  const request = new Map(fields);
  const inUrl = pathsInUrl(fields);
  if (inUrl.length > 0) {
    request.set('targetUrl', JSON.stringify(filledUrl(nameIn(fields, 'targetUrl') as string, inUrl, values)));
  }
  for (const [place, path] of fillsOf(fields)) fillPlace(request, place, path, values.get(path));
  return request;
}
