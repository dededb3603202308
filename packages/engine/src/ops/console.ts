// What only the dashboard needs. All of it is on the first shard, and expires by itself.
import { z } from 'zod';
import { ms, none, operation } from './fields.ts';

export const CONSOLE_OPERATIONS = {
  /** Adds this minute's value of each series, unless the minute has its samples already. A value has no space or colon. */
  addSamples: operation({ values: z.record(z.string(), z.string()) }, none),
  /** The last day of a series, as "MINUTE:VALUE" with spaces between, and the present minute since the epoch. */
  readSamples: operation({ series: z.string() }, z.strictObject({ samples: z.string(), minute: z.number() })),
  /** Whether a session has been signed out. With `forMs`, it is from now on, for that long. */
  checkSession: operation({ id: z.string(), forMs: ms.optional() }, z.strictObject({ hasEnded: z.boolean() })),
};
