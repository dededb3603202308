import { once, setMaxListeners } from 'node:events';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;
/** npm and shells pass on a Ctrl-C that the terminal has already delivered. */
const ECHO_MS = 50;

export function aborted(signal: AbortSignal): Promise<unknown> {
  return signal.aborted ? Promise.resolve() : once(signal, 'abort');
}

/** The first signal asks for a drain, and the second for an end to it. */
export class StopSignals {
  private readonly first = new AbortController();
  private readonly second = new AbortController();
  readonly stopping = this.first.signal;
  readonly hurrying = this.second.signal;
  private firstAt?: number;

  private readonly listener = (): void => {
    this.firstAt ??= performance.now();
    if (performance.now() - this.firstAt > ECHO_MS) this.second.abort();
    this.first.abort();
  };

  constructor() {
    // Every long poll listens on it.
    setMaxListeners(0, this.stopping);
    for (const name of SIGNALS) process.on(name, this.listener);
  }
}
