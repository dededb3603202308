import type { ServerResponse } from 'node:http';
import type { Release } from '../budget.ts';

/** A client that sends or reads nothing for this long loses its connection, since others may be waiting for its memory. */
export const STALLED_MS = 10_000;

/** An answer that is itself waiting, for Redis or for memory, is not the client's fault. */
export function closeIfStalled(response: ServerResponse): void {
  if (response.listenerCount('timeout') > 0) return;
  response.setTimeout(STALLED_MS, () => response.writableLength > 0 && response.destroy());
}

/** Keeps something large in the process's budget until the answer has been sent. */
export function untilSent(response: ServerResponse): (release: Release) => void {
  return (release) => {
    closeIfStalled(response);
    if (response.closed) release();
    else response.once('close', release);
  };
}
