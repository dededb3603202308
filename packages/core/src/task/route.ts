import { parseAddress } from '@holdline/protocol';
import { flatText } from '../json-text.ts';

const MAX_PATH_LENGTH = 200;

const ID_LIKE = [
  // 42, 2027-01-02, +4915112345678, 17.json
  /^(?:\+|%2B)?\d[\d.:_-]*(?:\.[a-z]\w{0,4})?$/i,
  // Hex, as in a UUID or a short hash.
  /^(?=.*\d)[\da-f-]{8,}$|^[\da-f-]{32,}$/i,
  // order-1042, INV20270001
  /^[a-z]+[_-]\d+$|\d{4}/i,
  // A long token, such as pi_3MtwBwLkdIwHu7ix: digits among letters, or letter case that keeps changing.
  /^(?=.{16,})(?:.*\d[a-zA-Z].*\d|(?:[^A-Z]*[A-Z]){6}.*[a-z])/,
  // Words have dashes or underscores between them; a run this long with a digit has neither.
  /^(?=.*\d).*[a-z\d]{20}|[a-z\d]{32}/i,
  // An e-mail address.
  /@|%40/,
];

/** A segment that is short and has no digit or `@` is a word. */
const CANDIDATE = /(?<=\/)(?:[^/]{16,}|[^/]*[\d@][^/]*)/g;

function fold(segment: string): string {
  return segment.length > 64 || ID_LIKE.some((pattern) => pattern.test(segment)) ? ':id' : segment;
}

/** A URL's origin and path, with id-like segments folded together: `https://api.example.com/orders/:id/ship`. */
export function routeOf(url: string): string {
  const { origin, pathname } = parseAddress(url);
  return flatText(origin, pathname.replace(CANDIDATE, fold).slice(0, MAX_PATH_LENGTH));
}

export function originOfRoute(route: string): string {
  return route.slice(0, route.indexOf('/', 'https://'.length));
}
