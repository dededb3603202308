// Checks and reads JSON without building its value. JSON.parse takes half a gigabyte for 16 MiB of small objects.
import { closingQuote, findField, isJsonSpace, MAX_DEPTH, splitArray, TooDeepError } from '@holdline/protocol';

const LITERAL = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y;
const SPACE = 0x20;
const QUOTE = 0x22;
const BACKSLASH = 0x5c;
/** Most strings are shorter and have no escape, and calling JSON.parse for each would cost more than all the rest. */
const SHORT_STRING = 100;

function unexpected(text: string, at: number): SyntaxError {
  return new SyntaxError(at < text.length ? `Unexpected character at position ${at}` : 'It ends too early');
}

function afterSpace(text: string, from: number): number {
  let at = from;
  while (isJsonSpace(text.charCodeAt(at))) at++;
  return at;
}

function afterString(text: string, at: number): number {
  if (text.charCodeAt(at) !== QUOTE) throw unexpected(text, at);
  for (let next = at + 1; next < at + SHORT_STRING; next++) {
    const code = text.charCodeAt(next);
    if (code === QUOTE) return next + 1;
    if (code === BACKSLASH || !(code >= SPACE)) break;
  }
  const end = closingQuote(text, at) + 1;
  try {
    JSON.parse(text.slice(at, end));
  } catch {
    throw new SyntaxError(`The string at position ${at} has a bad escape or a control character`);
  }
  return end;
}

function afterName(text: string, from: number): number {
  const at = afterSpace(text, afterString(text, afterSpace(text, from)));
  if (text[at] !== ':') throw unexpected(text, at);
  return at + 1;
}

function afterItems(text: string, opening: number, depth: number): number {
  if (depth > MAX_DEPTH) throw new TooDeepError();
  const closing = text[opening] === '{' ? '}' : ']';
  let at = afterSpace(text, opening + 1);
  if (text[at] === closing) return at + 1;
  for (; ; at++) {
    at = afterSpace(text, afterValue(text, closing === '}' ? afterName(text, at) : at, depth));
    if (text[at] === closing) return at + 1;
    if (text[at] !== ',') throw unexpected(text, at);
  }
}

function afterValue(text: string, from: number, depth: number): number {
  const at = afterSpace(text, from);
  if (text[at] === '{' || text[at] === '[') return afterItems(text, at, depth + 1);
  if (text[at] === '"') return afterString(text, at);
  LITERAL.lastIndex = at;
  if (!LITERAL.test(text)) throw unexpected(text, at);
  return LITERAL.lastIndex;
}

/** Throws a SyntaxError where JSON.parse would, which quotes nothing of the text, or a TooDeepError. */
export function checkJson(text: string): void {
  const end = afterSpace(text, afterValue(text, 0, 0));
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
