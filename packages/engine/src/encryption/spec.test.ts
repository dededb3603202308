import { Keyring } from '@holdline/core';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { BASE_SPEC, decodeSpec, encodeSpec } from '../spec.ts';
import { decryptSpec, encryptSpec } from './spec.ts';

const [OLD, NEW] = [Buffer.alloc(32, 1), Buffer.alloc(32, 2)];
const keyring = new Keyring([OLD]);

const secret = fc.stringMatching(/^hushhush[\w.~-]{0,20}$/);
const url = fc
  .tuple(
    fc.constantFrom('http://ann:$@a/', 'http://$@a/', 'http://a/?api_key=$', 'http://a/?b=1&token=$', 'http://a/'),
    secret,
  )
  .map(([form, value]) => form.replace('$', value));
const specs = fc
  .record({
    targetUrl: url,
    onCompleteUrl: fc.option(url),
    headers: fc.option(fc.dictionary(fc.constantFrom('Authorization', 'x-any', '__proto__'), secret)),
    pollConfig: fc.option(fc.record({ urlTemplate: url, resultUrlTemplate: url })),
    signal: fc.option(fc.record({ secret, publicUrl: fc.constant('http://h') })),
    pollValues: fc.option(fc.record({ id: secret })),
  })
  .map((fields) => ({ ...BASE_SPEC, ...fields }));

test('a stored spec has no credential, and any keyring with its key restores it', async () => {
  await fc.assert(
    fc.property(specs, (spec) => {
      const text = encodeSpec(encryptSpec(spec, keyring));
      expect(text).not.toContain('hushhush');
      expect(JSON.stringify(decryptSpec(decodeSpec(text), new Keyring([NEW, OLD])))).toBe(JSON.stringify(spec));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('a spec with no credentials is stored as it is', () => {
  const spec = { ...BASE_SPEC, targetUrl: 'http://a/?page=2', headers: { Accept: 'text/plain' } };
  expect(encryptSpec(spec, keyring)).toBe(spec);
});

test('another key, another target or a changed value decrypts nothing', () => {
  const stored = encryptSpec({ ...BASE_SPEC, targetUrl: 'http://a/', headers: { a: 'hushhush' } }, keyring);
  const changed = [
    { targetUrl: 'http://b/' },
    { encrypted: stored.encrypted.slice(0, -4) },
    { encrypted: stored.encrypted.slice(0, 9) },
  ];
  expect(decryptSpec(stored, new Keyring([NEW])).headers).toEqual({ a: '[redacted]' });
  for (const change of changed)
    expect(decryptSpec({ ...stored, ...change }, keyring).headers).toEqual({ a: '[redacted]' });
});

test('no nonce comes twice', () => {
  expect(new Set(Array.from({ length: 1000 }, () => keyring.encrypt('', ''))).size).toBe(1000);
});
