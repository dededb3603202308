import { MAX_DEPTH, splitArray, splitObject, TooDeepError } from '@holdline/protocol';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { checkJson } from './formats/json.ts';
import { canonical, joinObject } from './json-text.ts';

const seeded = { seed: 1, numRuns: 2000 };
const INVALID = Symbol('invalid');

function attempt(parse) {
  try {
    return parse();
  } catch (error) {
    if (error.name !== 'SyntaxError') throw error;
    return INVALID;
  }
}

const parseBySplitting = (text) =>
  text.trimStart()[0] === '['
    ? splitArray(text).map((item) => JSON.parse(item))
    : Object.fromEntries([...splitObject(text)].map(([name, value]) => [name, JSON.parse(value)]));

const container = fc.oneof(fc.array(fc.jsonValue()), fc.dictionary(fc.string({ unit: 'binary' }), fc.jsonValue()));
const written = fc
  .tuple(container, fc.constantFrom('', ' ', '\t', '\r\n'))
  .map(([value, gap]) => JSON.stringify(value, null, gap));
const noise = fc.constantFrom(...'{}[]",:\\ \n\u00a01a0-.e', '"a"', '\\"', 'null');

test('the pieces of valid JSON parse to the same value as the whole', async () => {
  await fc.assert(
    fc.property(written, (text) => {
      expect(JSON.stringify(parseBySplitting(text))).toBe(JSON.stringify(JSON.parse(text)));
    }),
    seeded,
  );
});

test('splitting and checking accept exactly what JSON.parse accepts', async () => {
  const damaged = fc.tuple(written, fc.nat(), fc.nat(2), noise).map(([text, at, cut, extra]) => {
    const index = at % text.length;
    return text.slice(0, index) + extra + text.slice(index + cut);
  });
  const soup = fc.array(noise, { maxLength: 12 }).map((parts) => parts.join(''));
  await fc.assert(
    fc.property(fc.oneof(damaged, soup), (text) => {
      const whole = attempt(() => JSON.parse(text));
      expect(attempt(() => checkJson(text)) === INVALID).toBe(whole === INVALID);
      const expected = typeof whole === 'object' && whole !== null ? whole : INVALID;
      expect(JSON.stringify(attempt(() => parseBySplitting(text)))).toBe(JSON.stringify(expected));
    }),
    { ...seeded, numRuns: 10_000 },
  );
});

test('checking gives the same fields as splitting', async () => {
  await fc.assert(
    fc.property(written, (text) => {
      const fields = new Map();
      checkJson(text, (name, value) => fields.set(JSON.parse(name), value));
      expect(fields).toEqual(text[0] === '{' ? splitObject(text) : new Map());
    }),
    seeded,
  );
});

test.each([99, 100, 101, 102, 500_000])(
  'a list, an object and a string of %i parts are checked to their ends',
  (count) => {
    const parts = (part) => Array(count).fill(part);
    for (const start of [`[${parts('1')},`, `{${parts('"a":1')},"b":`, `["${parts('\\n').join('')}",`]) {
      const closing = start[0] === '{' ? '}' : ']';
      expect(attempt(() => checkJson(`${start}0${closing}`))).not.toBe(INVALID);
      expect(attempt(() => checkJson(`${start}01${closing}`))).toBe(INVALID);
    }
    expect(attempt(() => checkJson(`"${parts('\\n').join('')}\\x"`))).toBe(INVALID);
  },
);

test('pieces keep their numbers, key order and spacing', () => {
  const payload = '{"b": 1, "2":0,"id":9007199254740993123,"f":1.0,"s":"}\\\\"}';
  expect(splitObject(`{ "a" : 1, "p\\u0061yload" : ${payload} }`).get('payload')).toBe(payload);
  expect(joinObject(splitObject('{"2":1.0,"1":2}'))).toBe('{"2":1.0,"1":2}');
});

test('nesting is refused one past the limit, and splitting stops one past the count', () => {
  const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
  expect(splitArray(nested(MAX_DEPTH))).toHaveLength(1);
  expect(() => splitArray(nested(MAX_DEPTH + 1))).toThrow(TooDeepError);
  expect(() => checkJson(nested(MAX_DEPTH))).not.toThrow();
  expect(() => checkJson(nested(MAX_DEPTH + 1))).toThrow(TooDeepError);
  expect(splitArray('[1,2,3,4,5]', 2)).toEqual(['1', '2', '3']);
});

test('the canonical text ignores order, spacing and escapes, but not a last digit', () => {
  expect(canonical('{ "b":[1, "\\u00e9"], "a":{} }')).toBe(canonical('{"a":{},"b":[1,"é"]}'));
  expect(canonical('[9007199254740993123]')).not.toBe(canonical('[9007199254740993124]'));
});
