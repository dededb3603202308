import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { hmac as onNode } from './hmac/node.ts';
import { hmac as elsewhere } from './hmac/web.ts';
import { decodeSecret } from './signatures.ts';

const seeded = { seed: 1 };

test('every runtime computes the same HMAC', async () => {
  const text = fc.string({ unit: 'binary' });
  await fc.assert(
    fc.property(fc.uint8Array({ maxLength: 100 }), text, fc.oneof(text, fc.uint8Array()), (key, prefix, body) => {
      expect(elsewhere(key, prefix, body)).toBe(onNode(key, prefix, body));
    }),
    seeded,
  );
});

test('a secret gives its key whatever its length and padding', async () => {
  await fc.assert(
    fc.property(fc.stringMatching(/^[A-Za-z0-9+/]{1,50}={0,2}$/), (encoded) => {
      expect([...decodeSecret(`whsec_${encoded}`)]).toEqual([...Buffer.from(encoded, 'base64')]);
    }),
    seeded,
  );
});
