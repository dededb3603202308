import { hash, timingSafeEqual } from 'node:crypto';

/** Secrets are compared by digest, so that the time taken tells neither their content nor their length. */
function digest(text: string): Buffer {
  return hash('sha256', text, 'buffer');
}

export function sameSecret(given: string, expected: string): boolean {
  return timingSafeEqual(digest(given), digest(expected));
}

/** Looks a secret up in constant time: every entry is compared, whichever matches. */
export function secretLookup<Value>(entries: [secret: string, value: Value][]): (given: string) => Value | undefined {
  const known = entries.map(([secret, value]) => ({ expected: digest(secret), value }));
  return (given) => {
    const actual = digest(given);
    let found: Value | undefined;
    for (const { expected, value } of known) if (timingSafeEqual(actual, expected)) found = value;
    return found;
  };
}
