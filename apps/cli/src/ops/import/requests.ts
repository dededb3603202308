import { createHash } from 'node:crypto';
import type { TaskRequest } from '@holdline/client';
import { CommandError } from '../command-error.ts';
import { isObject, oneLine, parseExactly } from '../exact-json.ts';
import { withHeaders } from '../headers.ts';
import { findRedaction, isDone, isExportedTask, isUncalled, requestOfExported } from './exported.ts';
import type { FileRecord } from './records.ts';

export interface ReadOptions {
  header?: Record<string, string>;
  label?: string;
  includeDone?: boolean;
}

export type Reading =
  | {
      request: TaskRequest;
      /** For an exported task of a queue: text that sorts in the order in which the queue accepted them. */
      turn?: string;
    }
  | { error: string }
  | { alreadyDone: true };

/** Returns a reader for the records of one file, which must be given to it in order. */
export function requestReader({ header, label = '', includeDone }: ReadOptions): (record: FileRecord) => Reading {
  const keyOf = keyMaker(label);
  return ({ text, identity }) => {
    let fields: unknown;
    try {
      fields = parseExactly(text);
    } catch (error) {
      if (error instanceof CommandError) return { error: error.message };
      return { error: `Not valid JSON: ${(error as Error).message}.` };
    }
    if (!isObject(fields)) return { error: 'A task must be a JSON object, as in {"targetUrl": "https://..."}.' };
    if (Array.isArray(fields.tasks)) return { error: 'Give the array by itself, with no {"tasks": ...} around it.' };

    const exported = isExportedTask(fields) ? fields : undefined;
    if (!includeDone && exported && isDone(exported)) return { alreadyDone: true };
    if (exported && isUncalled(exported))
      return { error: `The follow-up could not be put together. ${exported.error}` };
    const request = withHeaders(exported ? requestOfExported(exported) : fields, header);
    const error = findRedaction(request);
    if (error) return { error };
    request.idempotencyKey ??= keyOf(exported?.id ?? identity ?? oneLine(text));
    // The API checks the fields, and its message is reported with the line.
    return { request: request as unknown as TaskRequest, turn: exported?.queue ? exported.id : undefined };
  };
}

/**
 * A key comes from the task's text and from how often that text came before. So it is the same in a second run, also
 * after other lines were mended or moved, while two identical lines are two tasks.
 */
function keyMaker(label: string): (text: string) => string {
  const timesSeen = new Map<string, number>();
  return (text) => {
    const digest = createHash('sha256').update(`${label}\n${text}`).digest().toString('base64url', 0, 18);
    const times = (timesSeen.get(digest) ?? 0) + 1;
    timesSeen.set(digest, times);
    return `import-${digest}-${times}`;
  };
}
