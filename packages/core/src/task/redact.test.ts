import { expect, test } from '@jest/globals';
import { redactUrl } from './redact.ts';

test.each([
  ['https://ann:p@ss@example.com/a@b', 'https://ann:[redacted]@example.com/a@b'],
  ['https://sk_live_1:@example.com/', 'https://[redacted]@example.com/'],
  ['HTTPS://sk_live_1@example.com/', 'HTTPS://[redacted]@example.com/'],
  ['https:///ann:pw@example.com/', 'https:///ann:[redacted]@example.com/'],
  ['/login?next=1#access_token=abc', '/login?next=1#access_token=[redacted]'],
])('%s is shown as %s', (url, shown) => {
  expect(redactUrl(url)).toBe(shown);
});

test.each([
  'key',
  'api_key',
  'apiKey',
  'api%5Fkey',
  'token',
  'client_secret',
  'password',
  'sig',
  'X-Amz-Signature',
  'code',
  'auth',
])('the value of %s is a credential', (name) => {
  expect(redactUrl(`https://example.com/?a=1&${name}=hush&b=2`)).toBe(
    `https://example.com/?a=1&${name}=[redacted]&b=2`,
  );
});

test('other values stay', () => {
  const url = 'https://example.com/?author=ann&keyword=tea&postcode=N1&design=2&email=ann@example.com';
  expect(redactUrl(url)).toBe(url);
});
