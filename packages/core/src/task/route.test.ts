import { expect, test } from '@jest/globals';
import { originOfRoute, routeOf } from './route.ts';

test.each([
  '42',
  '2031-01-02',
  '17.json',
  '+4915112345678',
  '3f2504e0-4f89-11d3-9a0c-0305e82c3301',
  '507f1f77bcf86cd799439011',
  '01ARZ3NDEKTSV4RRFFQ69G5FAV',
  'pi_3MtwBwLkdIwHu7ix28a3tqPa',
  'cus_NffrFeUfNVXHib',
  'ckqabcdefghijklmnopqrstu1',
  'order-7',
  'ann@example.com',
])('%s is an id', (segment) => {
  expect(routeOf(`https://u:p@api.example.com/orders/${segment}/ship?x=1`)).toBe(
    'https://api.example.com/orders/:id/ship',
  );
});

test.each([
  'v1',
  'v1beta2',
  'oauth2',
  'payment_intents',
  'generate-monthly-report',
  'createPaymentSession',
  'facade',
  '3ds',
])('%s is a word', (segment) => {
  expect(routeOf(`https://api.example.com/${segment}`)).toBe(`https://api.example.com/${segment}`);
});

test('a route is bounded, and tells its origin', () => {
  expect(routeOf(`http://a${'/word'.repeat(1000)}`).length).toBeLessThan(300);
  expect(['http://a', 'https://[::1]:8443/x'].map((url) => originOfRoute(routeOf(url)))).toEqual([
    'http://a',
    'https://[::1]:8443',
  ]);
});
