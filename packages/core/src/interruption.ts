/**
 * Tells a request to stop, and why. The AbortSignal that closes its socket belongs to the connection, because on Node 20
 * a new AbortController for every request costs as much as signing it.
 */
export class Interruption {
  /** A sentence, once it has been asked for. */
  reason?: string;
  listener?: () => void;

  ask(reason: string): void {
    this.reason ??= reason;
    this.listener?.();
  }
}
