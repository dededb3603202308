import { timingSafeEqual } from 'node:crypto';

/** With the wrong length the secret is compared with itself, so that the time taken does not tell its length either. */
function matches(given: Buffer, expected: Buffer): boolean {
  const fits = given.length === expected.length;
  return timingSafeEqual(fits ? given : expected, expected) && fits;
}

export function sameSecret(given: string, expected: string): boolean {
  return matches(Buffer.from(given), Buffer.from(expected));
}

/** Looks a secret up in constant time: every entry is compared, whichever matches. */
export function secretLookup<Value>(entries: [secret: string, value: Value][]): (given: string) => Value | undefined {
  const known = entries.map(([secret, value]) => ({ expected: Buffer.from(secret), value }));
  return (given) => {
    const bytes = Buffer.from(given);
    let found: Value | undefined;
    for (const { expected, value } of known) if (matches(bytes, expected)) found = value;
    return found;
  };
}
