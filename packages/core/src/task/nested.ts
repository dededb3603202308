// Nested requests are task requests that are kept, as they were written, to be made later: those of a task's `next`, and a
// schedule's `task`. Their text is a JSON object with a request in each field.
import { splitObject } from '@holdline/protocol';
import { joinObject } from '../json-text.ts';
import { REDACTED, redactRequestHeaders, redactUrl } from './redact.ts';

/** What to do to the parts of a request that can hold credentials. */
interface Change {
  url(url: string): string;
  headers(headers: Record<string, string>): Record<string, string>;
}

type Fields = Map<string, string>;

/** Each request by its name, as the texts of its fields. A null or another empty value stands for no request. */
export function nestedRequests(nested: string | null | undefined): Map<string, Fields> {
  const texts = nested?.[0] === '{' ? [...splitObject(nested)] : [];
  return new Map(texts.filter(([, text]) => text[0] === '{').map(([name, text]) => [name, splitObject(text)]));
}

function changeField(name: string, json: string, change: Change): string {
  const isUrl = name.endsWith('Url') || /^(?:url|resultUrl)Template$/.test(name);
  if (json[0] === '"' && isUrl) return JSON.stringify(change.url(JSON.parse(json).trim()));
  if (json[0] !== '{') return json;
  if (name === 'headers') return JSON.stringify(change.headers(JSON.parse(json)));
  if (name === 'pollConfig') return changeFields(splitObject(json), change);
  return name === 'next' ? changeNested(json, change) : json;
}

function changeFields(fields: Fields, change: Change): string {
  return joinObject(Array.from(fields, ([name, json]) => [name, changeField(name, json, change)]));
}

/** At any depth. With no change, it gives the form that a change starts from: no spaces, and no name twice. */
export function changeNested(nested: string, change: Change = { url: String, headers: Object }): string {
  return joinObject(Array.from(nestedRequests(nested), ([name, fields]) => [name, changeFields(fields, change)]));
}

export function redactNested(nested: string): string {
  return changeNested(nested, { url: redactUrl, headers: redactRequestHeaders });
}

/** Whether a credential is missing, as in requests that were read back from the API. */
export function hasRedacted(nested: string): boolean {
  const unmarked = (text: string): string => text.replaceAll(REDACTED, '');
  const headers: Change['headers'] = (all) => JSON.parse(unmarked(JSON.stringify(all)));
  return changeNested(nested, { url: unmarked, headers }) !== changeNested(nested);
}
