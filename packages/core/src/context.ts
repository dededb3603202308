import type { Config } from './config.ts';
import type { AddressGuard } from './delivery/guard.ts';
import type { Logger } from './logger.ts';
import type { Metrics } from './metrics.ts';
import type { Store } from './store/store.ts';

/** What the roles of one process share. */
export interface Context {
  config: Config;
  store: Store;
  guard: AddressGuard;
  logger: Logger;
  metrics: Metrics;
  /** The base of signal URLs. */
  publicUrl: string;
  /** Aborts when the process begins to stop. */
  stopping: AbortSignal;
}
