import { z } from 'zod';
import { SIGNATURE_HEADERS } from '../signatures.ts';
import { expected } from './fields.ts';

const MAX_BYTES = 64 * 1024;
const NAME = /^[!#$%&'*+.^_`|~\w-]+$/;
const VALUE = /^[\t\x20-\x7e\x80-\xff]*$/;

/** People paste these along with the rest. They describe a connection or a message that only we can know. */
const OURS_TO_SET = new Set([
  ...['connection', 'content-length', 'expect', 'keep-alive', 'te', 'trailer', 'transfer-encoding', 'upgrade'],
  ...['holdline-attempt', 'holdline-scheduled-at', 'holdline-signal-url', 'holdline-task-id', ...SIGNATURE_HEADERS],
]);

/** Drops nulls, writes numbers and booleans as text, and keeps the last of names that differ only in letter case. */
function tidy(value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  const byName = new Map<string, [string, unknown]>();
  for (const [name, given] of Object.entries(value)) {
    if (given === null || OURS_TO_SET.has(name.toLowerCase())) continue;
    const isExact =
      typeof given === 'boolean' || (typeof given === 'number' && Math.abs(given) <= Number.MAX_SAFE_INTEGER);
    byName.set(name.toLowerCase(), [name, isExact ? String(given) : given]);
  }
  return Object.fromEntries(byName.values());
}

function problemWith(name: string, value: string): string | undefined {
  if (!NAME.test(name)) return 'is not a valid header name';
  if (!VALUE.test(value)) return 'has a line break or another character that a header cannot hold; encode it first';
  if (name.toLowerCase() === 'host') return 'cannot be set; the host is the one in targetUrl';
  if (name.toLowerCase() === 'proxy-authorization') return 'cannot be set; put the password of a proxy in HTTPS_PROXY';
  return undefined;
}

export const headers = z.preprocess(
  tidy,
  z
    .record(z.string(), z.string({ error: expected('text') }), {
      error: expected('an object of header names and values'),
    })
    .superRefine((all, context) => {
      let bytes = 0;
      for (const [name, value] of Object.entries(all)) {
        const message = problemWith(name, value);
        if (message) context.addIssue({ code: 'custom', path: [name], message });
        bytes += name.length + value.length;
      }
      if (bytes > MAX_BYTES) context.addIssue({ code: 'custom', message: `must be at most ${MAX_BYTES} bytes in all` });
    }),
);
