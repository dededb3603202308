import { Holdline, type HoldlineOptions } from '@holdline/client';
import { findConnection } from './connection.ts';
import { parseExactly, stringifyExactly } from './exact-json.ts';

/** For a command that prints tasks' own JSON. It reads more slowly, so those that only count or tabulate go without. */
export const EXACT: Partial<HoldlineOptions> = { parseJson: parseExactly };

export function connect(options?: Partial<HoldlineOptions>): Holdline {
  const { url, apiKey } = findConnection(process.env);
  return new Holdline({ baseUrl: url, apiKey, maxRetries: 2, stringifyJson: stringifyExactly, ...options });
}

/** Says at once if Holdline is not there, but once under way rides out about half a minute without it. */
export async function connectForLongJob(options?: Partial<HoldlineOptions>): Promise<Holdline> {
  await connect().tasks.page({ status: 'processing' }, { limit: 1 });
  return connect({ ...options, maxRetries: 7 });
}
