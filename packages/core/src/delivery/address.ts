import { unescape as percentDecode } from 'node:querystring';
import { memoize } from '../memoize.ts';

/** A URL in the pieces that a request needs. */
export interface Address {
  href: string;
  origin: string;
  host: string;
  hostname: string;
  path: string;
  /** From `user:password@`. */
  authorization?: string;
}

export const parseAddress = memoize((url: string): Address => {
  const { href, origin, host, hostname, pathname, search, username, password } = new URL(url);
  const credentials = Buffer.from(`${percentDecode(username)}:${percentDecode(password)}`).toString('base64');
  const authorization = username || password ? `Basic ${credentials}` : undefined;
  return { href, origin, host, hostname, path: pathname + search, authorization };
});
