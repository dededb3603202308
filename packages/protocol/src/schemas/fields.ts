// Building blocks that read values as people send them, and whose messages say what was expected.
import { distance } from 'fastest-levenshtein';
import { z } from 'zod';
import { isHttpUrl } from '../address.ts';
import { excerpt } from '../excerpt.ts';

export const HOUR = 3600;
export const YEAR = 366 * 24 * HOUR;
const MAX_URL_LENGTH = 8192;
export const MOST_PROBLEMS_SHOWN = 5;

/** What other services call our fields. */
const ALIASES = new Map(
  Object.entries({
    url: 'targetUrl',
    data: 'payload',
    json: 'payload',
    retries: 'maxRetries',
    webhook: 'onCompleteUrl',
    webhookurl: 'onCompleteUrl',
    callbackurl: 'onCompleteUrl',
  }),
);

type Message = (issue: { input?: unknown }) => string;

/** Texts are not repeated, since one in the wrong place may be a credential. */
export function expected(what: string): Message {
  return ({ input }) => {
    if (input === undefined) return `is required, and must be ${what}`;
    return typeof input === 'number' ? `must be ${what}, not ${input}` : `must be ${what}`;
  };
}

export function toNumber(value: unknown): unknown {
  return typeof value === 'string' && /^\s*-?(\d+\.?\d*|\.\d+)\s*$/.test(value) ? Number(value) : value;
}

export function whole(least: number, most: number): z.ZodType<number> {
  const error = expected(`a whole number from ${least} to ${most}`);
  return z.preprocess(toNumber, z.int({ error }).min(least, { error }).max(most, { error }));
}

export function seconds(most: number, { orZero = false } = {}): z.ZodType<number> {
  const error = expected(`in seconds, ${orZero ? 'from 0' : 'above 0'} up to ${most}`);
  const number = z.number({ error }).max(most, { error });
  return z.preprocess(toNumber, orZero ? number.min(0, { error }) : number.positive({ error }));
}

const TRUTHS = new Map<unknown, boolean>(Object.entries({ true: true, false: false }));

export const flag = z.preprocess(
  (value) => (typeof value === 'string' ? (TRUTHS.get(value.trim().toLowerCase()) ?? value) : value),
  z.boolean({ error: expected('true or false') }),
);

export function word<const Word extends string>(words: readonly Word[]): z.ZodType<Word> {
  const byLowerCase = new Map(words.map((each) => [each.toLowerCase(), each]));
  return z.preprocess(
    (value) => (typeof value === 'string' ? (byLowerCase.get(value.trim().toLowerCase()) ?? value) : value),
    z.enum(words, { error: expected(`one of ${words.join(', ')}`) }),
  );
}

/** A whole number is taken as its digits, unless JSON.parse may have rounded it. */
export function text(most: number): z.ZodType<string> {
  const error = expected(`text of 1 to ${most} characters`);
  const fits = (value: string): boolean =>
    value.length <= most || (value.length <= 2 * most && [...value].length <= most);
  return z.preprocess(
    (value) => (Number.isSafeInteger(value) ? String(value) : value),
    z
      .string({ error })
      .min(1, { error })
      .refine(fits, { error })
      .overwrite((value) => value.toWellFormed()),
  );
}

const urlError = expected(
  `an http or https URL of up to ${MAX_URL_LENGTH} characters, such as https://example.com/work`,
);
export const urlText = z.string({ error: urlError }).trim().max(MAX_URL_LENGTH, { error: urlError, abort: true });
// URL parsers drop tabs and line breaks, which would call another URL than the one that is shown.
export const url = urlText.refine((value) => isHttpUrl(value) && !/[\t\r\n]/.test(value), { error: urlError });

/** Mends what databases and `date` print, and a `+` that a query string turned into a space. */
function toIsoTime(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  return value
    .trim()
    .toUpperCase()
    .replace(/^(\d{4}-\d\d-\d\d) /, '$1T')
    .replace(/ ?UTC$/, 'Z')
    .replace(/(T[\d:.]+) ?([ +-])(\d\d):?(\d\d)?$/, (_, clock, sign, hours, minutes = '00') => {
      return `${clock}${sign.trim() || '+'}${hours}:${minutes}`;
    })
    .replace(/(T\d\d:\d\d)(?=[Z+-])/, '$1:00');
}

export const time = z.preprocess(
  toIsoTime,
  z.iso
    .datetime({
      offset: true,
      error: expected('an ISO 8601 time with a zone or offset, such as 2030-01-31T09:00:00Z'),
    })
    .meta({ tsType: 'string | Date' }),
);

/** A bare date is that day in UTC. */
export function bound(clock: string): z.ZodType<string> {
  return z.preprocess((value) => (/^\d{4}-\d\d-\d\d$/.test(String(value)) ? `${value}T${clock}Z` : value), time);
}

function nearest(name: string, known: string[]): string {
  const given = name.slice(0, 100).toLowerCase();
  const alias = ALIASES.get(given.replace(/[_-]/g, ''));
  if (alias && known.includes(alias)) return alias;
  return known.reduce((best, next) =>
    distance(given, next.toLowerCase()) < distance(given, best.toLowerCase()) ? next : best,
  );
}

function isEmpty(value: unknown): boolean {
  return value === null || value === '' || (Array.isArray(value) && value.length === 0);
}

/**
 * Whether an empty value stands for no value. `""` is what an empty cell gives, and `[]` is how PHP writes an empty map,
 * so they do in an optional field that has no use for them as they are.
 */
function isLeftOut(value: unknown, field?: z.core.$ZodType): boolean {
  if (value === null) return true;
  if (!(field && isEmpty(value) && z.safeParse(field, undefined).success)) return false;
  const [issue] = z.safeParse(field, value).error?.issues ?? [];
  if (!issue) return false;
  return (
    value === '' || (issue.code === 'invalid_type' && issue.expected === 'object') || z.safeParse(field, {}).success
  );
}

function withoutEmpties(value: unknown, shape: z.ZodRawShape): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  if (!Object.values(value).some(isEmpty)) return value;
  const given = Object.entries(value);
  return Object.fromEntries(
    given.filter(([name, each]) => !isLeftOut(each, Object.hasOwn(shape, name) ? shape[name] : undefined)),
  );
}

/**
 * An object in which an empty field is absent, and an unknown field is refused with the nearest known one. The fields of
 * `narrowing` are refused when they are empty, since an action that lost one would take every task.
 */
export function fields<Shape extends z.ZodRawShape>(
  shape: Shape,
  narrowing: z.ZodRawShape = {},
): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const known = Object.keys(shape);
  const mayBeEmpty = Object.fromEntries(Object.entries(shape).filter(([name]) => !Object.hasOwn(narrowing, name)));
  const describe = (name: string): string =>
    `has the unknown field ${JSON.stringify(excerpt(name, 60))}; did you mean "${nearest(name, known)}"?`;
  const object = z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? issue.keys.slice(0, MOST_PROBLEMS_SHOWN).map(describe).join(' It ')
        : `must be an object with fields such as ${known[0]}`,
  });
  return z.preprocess((value) => withoutEmpties(value, mayBeEmpty), object);
}
