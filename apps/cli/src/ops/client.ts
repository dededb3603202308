import { Holdline, type HoldlineOptions } from '@holdline/client';
import { findConnection } from './connection.ts';
import { parseExactly, stringifyExactly } from './exact-json.ts';

/** For a command that prints tasks' own JSON. It reads more slowly, so those that only count or tabulate go without. */
export const EXACT: Partial<HoldlineOptions> = { parseJson: parseExactly };

/** For a long job, which should ride out a restart of the server: about half a minute. */
export const PATIENT: Partial<HoldlineOptions> = { maxRetries: 7 };

export function connect(options?: Partial<HoldlineOptions>): Holdline {
  const { url, apiKey } = findConnection(process.env);
  return new Holdline({ baseUrl: url, apiKey, maxRetries: 2, stringifyJson: stringifyExactly, ...options });
}
