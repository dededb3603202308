import { expect, test } from '@jest/globals';
import { moment, rateLimit, seconds } from './values.ts';

test('a moment is an age, a date or a time with its zone', () => {
  expect((Date.now() - Date.parse(moment('2h'))) / 3_600_000).toBeCloseTo(2);
  expect(moment('2030-01-31')).toBe('2030-01-31T00:00:00.000Z');
  expect(moment('2030-01-31 09:00+02:00')).toBe('2030-01-31T07:00:00.000Z');
});

test.each(['2', '2 fortnights', '01/02/2030', '2030-01-31T09:00', '2030-13-01', ''])('%j is no moment', (text) => {
  expect(() => moment(text)).toThrow(/an age such as 2h/);
});

test('durations and rate limits are read with or without units', () => {
  expect(['0.5', '90s', '5m', '500ms'].map(seconds)).toEqual([0.5, 90, 300, 0.5]);
  expect(['5', '5/s', '5/2m', '5/10'].map((text) => rateLimit(text).per)).toEqual([1, 1, 120, 10]);
  expect(() => rateLimit('5/1/2')).toThrow(/duration/);
});
