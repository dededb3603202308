// JSON.parse rounds long numbers and reorders keys, so a payload is kept as the text it came in. These functions cut
// the outermost object or array into such texts. They check only that outer level: the pieces are JSON.parse's to judge.

export const MAX_DEPTH = 200;

const QUOTE = 0x22;
const COMMA = 0x2c;
const COLON = 0x3a;
const BACKSLASH = 0x5c;
const OPEN_ARRAY = 0x5b;
const CLOSE_ARRAY = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;

export class TooDeepError extends Error {}

/** String.trim also drops characters that JSON does not allow between values. */
export function isJsonSpace(code: number): boolean {
  return code === 0x20 || code === 0x0a || code === 0x0d || code === 0x09;
}

function trimmed(text: string, from: number, to: number): string {
  let start = from;
  let end = to;
  while (start < end && isJsonSpace(text.charCodeAt(start))) start++;
  while (start < end && isJsonSpace(text.charCodeAt(end - 1))) end--;
  return text.slice(start, end);
}

export function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let before = at - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((at - before) % 2 === 1) return at;
  }
  throw new SyntaxError('A string is not closed');
}

/** Hands each piece to `take`, with the text before its colon if it has one, until `take` answers false. */
function split(
  whole: string,
  brackets: '{}' | '[]',
  maxDepth: number,
  take: (key: string | undefined, value: string) => boolean,
): void {
  const text = trimmed(whole, 0, whole.length);
  const end = text.length - 1;
  if (end < 1 || text[0] !== brackets[0] || text[end] !== brackets[1]) {
    throw new SyntaxError(`Expected it to start with ${brackets[0]} and end with ${brackets[1]}`);
  }
  let depth = 1;
  let start = 1;
  let key: string | undefined;
  for (let at = 1; at < end; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      at = closingQuote(text, at);
    } else if (code === OPEN_OBJECT || code === OPEN_ARRAY) {
      if (++depth > maxDepth) throw new TooDeepError();
    } else if (code === CLOSE_OBJECT || code === CLOSE_ARRAY) {
      if (--depth === 0) throw new SyntaxError(`Unexpected text after position ${at}`);
    } else if (depth === 1 && code === COLON && key === undefined && brackets === '{}') {
      key = trimmed(text, start, at);
      start = at + 1;
    } else if (depth === 1 && code === COMMA) {
      if (!take(key, trimmed(text, start, at))) return;
      key = undefined;
      start = at + 1;
    }
  }
  const last = trimmed(text, start, end);
  if (last || start > 1) take(key, last);
}

function readKey(key: string | undefined): string {
  if (key?.[0] !== '"') throw new SyntaxError('Expected a field name in double quotes, then a colon');
  return JSON.parse(key);
}

/** The text of each field. As in JSON.parse, the last of two with one name counts. Stops one past `most`. */
export function splitObject(text: string, most = Number.POSITIVE_INFINITY, maxDepth = MAX_DEPTH): Map<string, string> {
  const fields = new Map<string, string>();
  split(text, '{}', maxDepth, (key, value) => fields.set(readKey(key), value).size <= most);
  return fields;
}

/** The text of one field, as `splitObject` has it, with no memory spent on the others. */
export function findField(text: string, name: string): string | undefined {
  let found: string | undefined;
  split(text, '{}', MAX_DEPTH, (key, value) => {
    if (readKey(key) === name) found = value;
    return true;
  });
  return found;
}

/** The text of each item. Stops one past `most`. */
export function splitArray(text: string, most = Number.POSITIVE_INFINITY, maxDepth = MAX_DEPTH): string[] {
  const items: string[] = [];
  split(text, '[]', maxDepth, (_, value) => items.push(value) <= most);
  return items;
}
