import { formatMessageId } from '@holdline/protocol';
import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { Webhook } from 'standardwebhooks';
import { Verifier } from './verifier.ts';

const secretOf = (text) => `whsec_${Buffer.from(text.repeat(8)).toString('base64')}`;
const [SECRET, OLD_SECRET] = [secretOf('new!'), secretOf('old!')];
const BODY = '{"event":"task.completed","task":{"id":"t1","note":"é"}}';
const verifier = new Verifier({ secret: SECRET, url: 'https://shop.example.com/hooks' });
const withCode = (code) => expect.objectContaining({ name: 'HoldlineError', code });

function signed({ kind = 'webhook', host = 'shop.example.com', secrets = [SECRET], age = 0, body = BODY } = {}) {
  const id = formatMessageId({ kind, host, name: 't1' });
  const time = new Date(Date.now() - age * 1000);
  return {
    'webhook-id': id,
    'webhook-timestamp': `${Math.floor(time.getTime() / 1000)}`,
    'webhook-signature': secrets.map((secret) => new Webhook(secret).sign(id, time, body)).join(' '),
  };
}

describe('a message signed by the standardwebhooks package', () => {
  test('passes as text or bytes, with headers in any common form', () => {
    const headers = signed();
    const capitals = Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toUpperCase(), value]));
    const event = { ...JSON.parse(BODY), id: headers['webhook-id'] };
    expect(verifier.webhook(BODY, headers)).toEqual(event);
    expect(verifier.webhook(Buffer.from(BODY), new Headers(headers))).toEqual(event);
    expect(verifier.webhook(new TextEncoder().encode(BODY), capitals)).toEqual(event);
  });

  test('passes with the secret given without its prefix', () => {
    const bare = new Verifier({ secret: SECRET.replace('whsec_', ''), url: 'shop.example.com' });
    expect(bare.webhook(BODY, signed()).event).toBe('task.completed');
  });

  test('passes during a rotation, whichever side has both secrets', () => {
    expect(verifier.webhook(BODY, signed({ secrets: [OLD_SECRET, SECRET] })).event).toBe('task.completed');
    for (const secret of [[SECRET, OLD_SECRET], `${SECRET}, ${OLD_SECRET}`]) {
      const rotating = new Verifier({ secret, url: ['localhost:4000', 'Shop.example.com'] });
      expect(rotating.webhook(BODY, signed({ secrets: [OLD_SECRET] })).event).toBe('task.completed');
    }
  });

  test.each([
    ['another secret', { secrets: [OLD_SECRET] }, 'invalid_signature'],
    ['no signature', { secrets: [] }, 'missing_signature'],
    ['an old timestamp', { age: 310 }, 'stale_message'],
    ['a timestamp in the future', { age: -310 }, 'stale_message'],
    ['the kind of a call', { kind: 'call' }, 'wrong_kind'],
    ["a vendor's host", { host: 'vendor.example.com' }, 'wrong_host'],
    ['another port', { host: 'shop.example.com:8443' }, 'wrong_host'],
  ])('is refused with %s', (_, change, code) => {
    const headers = { ...signed(change), host: change.host };
    expect(() => verifier.webhook(BODY, headers)).toThrow(withCode(code));
  });

  test('is refused with any other body', async () => {
    const headers = signed({ kind: 'call', body: 'a' });
    await fc.assert(
      fc.property(fc.string({ unit: 'binary' }), (body) => {
        fc.pre(body !== 'a');
        expect(() => verifier.call(body, headers)).toThrow(withCode('invalid_signature'));
      }),
      { seed: 1 },
    );
  });
});

test('a parsed body is named as the fault', () => {
  expect(() => verifier.webhook(JSON.parse(BODY), signed())).toThrow(withCode('raw_body_needed'));
});

test.each([
  [{ secret: undefined, url: 'shop.example.com' }, /^secret/],
  [{ secret: 'changeme', url: 'shop.example.com' }, /^secret/],
  [{ secret: [], url: 'shop.example.com' }, /^secret/],
  [{ secret: SECRET }, /^url/],
])('options that could verify nothing are refused at once', (options, message) => {
  expect(() => new Verifier(options)).toThrow(message);
});
