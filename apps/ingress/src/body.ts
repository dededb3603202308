// Bodies are JSON whatever their Content-Type says, and are kept as text beside their parsed value.
import type { IncomingMessage } from 'node:http';
import { checkJson, decodeSentText, invalid, joinObject, Refusal } from '@holdline/core';
import type { JsonObject } from '@holdline/operations';
import { MAX_DEPTH, MAX_TASK_BYTES, splitObject, TooDeepError } from '@holdline/protocol';
import { readBytes } from './bytes.ts';

/** No request has nearly as many, and each costs time to look at. */
const MOST_FIELDS = 1000;
const LARGE_PAYLOAD = 2000;

export async function readText(request: IncomingMessage, limit = MAX_TASK_BYTES): Promise<string> {
  const bytes = await readBytes(request, limit);
  const text = decodeSentText(bytes, request.headers['content-type']);
  if (text === undefined)
    throw invalid('The body is not UTF-8. Save it as UTF-8, or name its charset in Content-Type.');
  return text;
}

/** Runs a parser, and turns its complaints into a 400. */
export function parsing<Value>(parse: () => Value): Value {
  try {
    return parse();
  } catch (error) {
    if (error instanceof TooDeepError)
      throw new Refusal(400, 'too_deep', `JSON may be nested at most ${MAX_DEPTH} deep.`);
    if (!(error instanceof SyntaxError)) throw error;
    // V8 quotes the text around the fault, which may hold a credential.
    const cause = error.message.replace(/, (\.\.\.)?".*/s, '');
    throw new Refusal(400, 'invalid_json', `The body must be a JSON object. ${cause}.`);
  }
}

export function splitFields(text: string): Map<string, string> {
  const texts = parsing(() => splitObject(text, MOST_FIELDS));
  if (texts.size > MOST_FIELDS)
    throw invalid(`The request has over ${MOST_FIELDS} fields. Put your own data in payload.`);
  return texts;
}

/** The fields of a valid object with a large payload, in one pass. Undefined for any other text. */
function largeFields(text: string): Map<string, string> | undefined {
  const texts = new Map<string, string>();
  try {
    checkJson(text, (name, value) => {
      if (texts.set(JSON.parse(name), value).size > MOST_FIELDS) throw new RangeError();
    });
  } catch {
    return undefined;
  }
  return (texts.get('payload')?.length ?? 0) > LARGE_PAYLOAD ? texts : undefined;
}

export function parseObject(text: string): JsonObject {
  // A payload is only passed on as text, so a large one is checked and not built: an empty object stands in for it.
  const large = text.length > LARGE_PAYLOAD ? largeFields(text) : undefined;
  if (large) return { texts: large, value: JSON.parse(joinObject(new Map(large).set('payload', '{}'))) };
  // The split goes first: it refuses deep nesting before JSON.parse spends memory on it.
  return { texts: splitFields(text), value: parsing(() => JSON.parse(text)) };
}

/** An empty body is an empty object, and so is `[]`, which is how PHP writes one. */
export async function readObject(request: IncomingMessage, limit?: number): Promise<JsonObject> {
  const text = await readText(request, limit);
  return parseObject(/^\s*(?:\[\s*\]\s*)?$/.test(text) ? '{}' : text);
}
