// Reading and writing valid JSON as text, so that numbers and key order stay as written.
import { splitArray, splitObject } from '@holdline/protocol';

/**
 * The parts in a row, as one piece of memory. V8 keeps the result of `+` as its parts, and JSON.stringify takes three times
 * as long over an object that has one such string.
 */
export function flatText(...parts: string[]): string {
  return parts.join('');
}

/** Just past what a sticky pattern matches at this position, if it does. */
export function endOfMatch(pattern: RegExp, text: string, at: number): number | undefined {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : undefined;
}

export function joinObject(fields: Iterable<[string, string]>): string {
  let text = '';
  for (const [name, value] of fields) text += `${text && ','}${JSON.stringify(name)}:${value}`;
  return `{${text}}`;
}

export function sortedFields(fields: Iterable<[string, string]>): [string, string][] {
  return [...fields].sort(([a], [b]) => (a < b ? -1 : 1));
}

/** Adds a field whose value is JSON text to the text of an object that already has one. */
export function withField(object: string, name: string, value: string): string {
  return `${object.slice(0, -1)},${JSON.stringify(name)}:${value}}`;
}

/** The same text for values that differ only in spacing, key order or how a string is escaped. */
export function canonical(json: string): string {
  if (json[0] === '[') return `[${splitArray(json).map(canonical).join(',')}]`;
  if (json[0] === '"') return JSON.stringify(JSON.parse(json));
  if (json[0] !== '{') return json;
  return joinObject(sortedFields(splitObject(json)).map(([name, value]) => [name, canonical(value)]));
}
