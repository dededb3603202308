// Checks and reads JSON without building its value. JSON.parse takes half a gigabyte for 16 MiB of small objects.
import { closingQuote, findField, isJsonSpace, MAX_DEPTH, splitArray, TooDeepError } from '@holdline/protocol';
import { endOfMatch } from '../json-text.ts';

/** These patterns bound their repeats, each of which takes room on a stack. What is longer is read piece by piece. */
const SPACE = '[ \\n\\r\\t]*';
const PLAIN = String.raw`[^"\\\0-\x1f]*`;
const STRING = String.raw`"${PLAIN}(?:\\(?:["\\/bfnrt]|u[\da-fA-F]{4})${PLAIN}){0,100}"`;
const SCALAR = String.raw`(?:${STRING}|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null)`;
const listOf = (item: string): string => `${SPACE}(?:${item}${SPACE}(?:,${SPACE}${item}${SPACE}){0,100})?`;

/** A scalar, or an object or array of scalars. Most of a large text is these, and a pattern reads them far faster than a loop. */
const FLAT = `(?:${SCALAR}|\\{${listOf(`${STRING}${SPACE}:${SPACE}${SCALAR}`)}\\}|\\[${listOf(SCALAR)}\\])`;

const SHORT_STRING = new RegExp(STRING, 'y');
const FLAT_VALUE = new RegExp(FLAT, 'y');
const FLAT_ITEMS = new RegExp(`(?:${SPACE}${FLAT}${SPACE},){0,20}`, 'y');

/** Takes a field's name and value as JSON text. */
type TakeField = (name: string, value: string) => void;

function unexpected(text: string, at: number): SyntaxError {
  return new SyntaxError(at < text.length ? `Unexpected character at position ${at}` : 'It ends too early');
}

function afterSpace(text: string, from: number): number {
  let at = from;
  while (isJsonSpace(text.charCodeAt(at))) at++;
  return at;
}

function afterLongString(text: string, at: number): number {
  if (text[at] !== '"') throw unexpected(text, at);
  const end = closingQuote(text, at) + 1;
  try {
    JSON.parse(text.slice(at, end));
  } catch {
    throw new SyntaxError(`The string at position ${at} has a bad escape or a control character`);
  }
  return end;
}

function afterField(text: string, from: number, depth: number, take?: TakeField): number {
  const at = afterSpace(text, from);
  const afterName = endOfMatch(SHORT_STRING, text, at) ?? afterLongString(text, at);
  const colon = afterSpace(text, afterName);
  if (text[colon] !== ':') throw unexpected(text, colon);
  const start = afterSpace(text, colon + 1);
  const end = afterValue(text, start, depth);
  take?.(text.slice(at, afterName), text.slice(start, end));
  return end;
}

function afterItems(text: string, opening: number, depth: number, take?: TakeField): number {
  const closing = text[opening] === '{' ? '}' : ']';
  let at = afterSpace(text, opening + 1);
  if (text[at] === closing) return at + 1;
  for (; ; at++) {
    if (closing === ']' && depth < MAX_DEPTH) at = endOfMatch(FLAT_ITEMS, text, at) as number;
    at = afterSpace(text, closing === '}' ? afterField(text, at, depth, take) : afterValue(text, at, depth));
    if (text[at] === closing) return at + 1;
    if (text[at] !== ',') throw unexpected(text, at);
  }
}

function afterValue(text: string, from: number, depth: number): number {
  const at = afterSpace(text, from);
  const hasItems = text[at] === '{' || text[at] === '[';
  if (hasItems && depth === MAX_DEPTH) throw new TooDeepError();
  return endOfMatch(FLAT_VALUE, text, at) ?? (hasItems ? afterItems(text, at, depth + 1) : afterLongString(text, at));
}

/**
 * Throws a SyntaxError where JSON.parse would, which quotes nothing of the text, or a TooDeepError. If the text is an
 * object, `take` is given each of its fields on the way.
 */
export function checkJson(text: string, take?: TakeField): void {
  const at = afterSpace(text, 0);
  const end = afterSpace(text, text[at] === '{' ? afterItems(text, at, 1, take) : afterValue(text, at, 0));
  if (end < text.length) throw unexpected(text, end);
}

/** The JSON object or array that a text holds, if it holds one. */
export function jsonIn(text: string): string | undefined {
  const json = text.trim();
  if (json[0] !== '{' && json[0] !== '[') return undefined;
  try {
    checkJson(json);
    return json;
  } catch {
    return undefined;
  }
}

/** The text of the value that `names` lead to, in valid JSON. They go on into a string that holds JSON. */
export function findInJson(json: string | undefined, names: string[]): string | undefined {
  let found = json;
  for (const name of names) {
    if (found?.[0] === '"') found = jsonIn(JSON.parse(found));
    if (found?.[0] === '{') found = findField(found, name);
    else if (found?.[0] === '[' && /^\d+$/.test(name)) found = splitArray(found, Number(name))[Number(name)];
    else return undefined;
  }
  return found;
}

/** A string's characters, or a number or boolean as written. Undefined for any other value. */
export function scalarText(json: string | undefined): string | undefined {
  if (json === undefined || json === 'null' || json[0] === '{' || json[0] === '[') return undefined;
  return json[0] === '"' ? JSON.parse(json) : json;
}
