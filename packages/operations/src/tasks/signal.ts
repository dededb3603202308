// From a signal's request, once it is checked, to what it does to its task.
import { excerpt, Refusal } from '@holdline/core';
import type { TaskRecord } from '@holdline/engine';
import { MAX_PROGRESS_BYTES, type Signal } from '@holdline/protocol';
import type { NotYet, SignalContent } from './commands.ts';

const MAX_QUOTED_PROGRESS = 200;

function toProgress(result = 'null'): NotYet {
  if (Buffer.byteLength(result) > MAX_PROGRESS_BYTES) {
    throw new Refusal(
      413,
      'too_large',
      `The result of a progress signal may be up to ${MAX_PROGRESS_BYTES / 1024} KiB.`,
    );
  }
  return {
    progress: result,
    lastHeard: `The last status heard was "progress": ${excerpt(result, MAX_QUOTED_PROGRESS)}`,
  };
}

/** `result` is JSON text. */
export function toSignal({ status, error }: Omit<Signal, 'result'>, result?: string): SignalContent | NotYet {
  if (status === 'progress') return toProgress(result);
  const sentence = error?.trim() ? error : 'The signal reported a failure.';
  return { status, result, error: status === 'failed' ? sentence : undefined };
}

export function assertTakesSignals({ spec }: TaskRecord): void {
  if (spec.signal) return;
  throw new Refusal(409, 'not_waiting', 'This task takes no signal, because it was created without waitForSignal.');
}
