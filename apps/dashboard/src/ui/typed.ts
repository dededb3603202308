// Reads what was typed into a form as the fields of a request. Each refusal begins with the field's name.
import { checkJson, invalid, joinObject } from '@holdline/core';
import type { JsonObject } from '@holdline/operations';
import { splitObject, TooDeepError } from '@holdline/protocol';

/** The JSON text as it was typed, so that long numbers keep their digits. */
export function typedJson(name: string, text: string | undefined, mustBeObject = false): string | undefined {
  const json = text?.trim();
  if (!json) return undefined;
  try {
    checkJson(json);
  } catch (error) {
    throw invalid(
      `${name} is not valid JSON. ${error instanceof TooDeepError ? 'It is nested too deep' : (error as Error).message}.`,
    );
  }
  if (mustBeObject && json[0] !== '{') throw invalid(`${name} must be a JSON object, in braces.`);
  return json;
}

/** A name and a value on each line. The message leaves the line out, since it may hold a secret. */
export function typedPairs(
  name: string,
  text: string | undefined,
  separator: ':' | '=',
): Record<string, string> | undefined {
  const pairs = typedLines(text).map((line, index): [string, string] => {
    const at = line.indexOf(separator);
    if (at < 1)
      throw invalid(`${name} needs a name, "${separator}" and a value on each line, and line ${index + 1} lacks that.`);
    return [line.slice(0, at).trim(), line.slice(at + 1).trim()];
  });
  return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
}

export function typedLines(text = ''): string[] {
  return text.split('\n').flatMap((line) => line.trim() || []);
}

/** `values` are plain, and `texts` are JSON already. What is undefined is left out. */
export function requestText(values: object, texts: Record<string, string | undefined> = {}): string {
  const all = [
    ...Object.entries(values).map(([name, value]) => [name, JSON.stringify(value)]),
    ...Object.entries(texts),
  ];
  return joinObject(all.filter((field): field is [string, string] => field[1] !== undefined));
}

export function asRequest(json: string): JsonObject {
  try {
    return { texts: splitObject(json), value: JSON.parse(json) };
  } catch (error) {
    throw error instanceof TooDeepError ? invalid('The JSON is nested too deep.') : error;
  }
}
