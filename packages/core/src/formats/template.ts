// Fills in a URL template. A provider's value stays data: it cannot add a parameter, change the host or climb the path.
// The one exception is a template that is nothing but a placeholder, for providers that answer with the whole URL.
import { type HttpResult, isHttpUrl, PLACEHOLDER, WHOLE_URL } from '@holdline/protocol';
import type { Message } from './message.ts';

export class TemplateError extends Error {}

/** The value of each field that a template reads, such as `startResult.body.id`. */
export type TemplateValues = Record<string, string>;

const SOURCES = { startResult: "The call's response", pollResult: "The last poll's answer" };
type Source = keyof typeof SOURCES;

/** URLs resolve these even when they are escaped. */
const DOT_SEGMENT = /(?<=[/\\])(?:\.|%2e){1,2}(?=[/\\]|$)/gi;
/** Of one value. No server takes a longer URL. */
const MAX_VALUE_LENGTH = 16_384;

function lookUp(message: Message, headers: HttpResult['headers'], [part, ...names]: string[]): string | undefined {
  const { statusCode, body } = message.response;
  const path = names.join('.');
  if (part === 'statusCode') return String(statusCode);
  if (part === 'headers') return new Map(Object.entries(headers)).get(path.toLowerCase());
  return path ? message.textAt(path) : body.trim();
}

/** What a template reads from one of its two sources. */
export function templateValues(
  template: string,
  source: Source,
  message: Message,
  headers = message.response.headers,
): TemplateValues {
  const values: TemplateValues = {};
  for (const [, , field = ''] of template.matchAll(PLACEHOLDER)) {
    const [from, ...names] = field.split('.');
    if (from !== source) continue;
    const value = lookUp(message, headers, names);
    if (!value)
      throw new TemplateError(`${SOURCES[source]} has no text or number at {${field}}, which pollConfig needs.`);
    if (value.length > MAX_VALUE_LENGTH) throw new TemplateError(`{${field}} is too long to go in a URL.`);
    values[field] = value;
  }
  return values;
}

/** A relative value does not inherit the password or the query of `base`. */
function wholeUrl(field: string, value: string, base: string): string {
  const { origin, pathname } = new URL(base);
  const url = URL.parse(value, origin + pathname)?.href;
  if (url && isHttpUrl(url)) return url;
  throw new TemplateError(`There is no http or https URL at {${field}}.`);
}

function escaped(value: string, keepsSlashes: boolean): string {
  const text = encodeURIComponent(value.toWellFormed());
  // Resource names hold the other two, and a path may have them as they are.
  return keepsSlashes ? text.replace(/%(?:2F|3A|40)/g, decodeURIComponent) : text;
}

function dotSegments(url: string): number {
  return url.replace(/[?#].*/s, '').match(DOT_SEGMENT)?.length ?? 0;
}

/** `base` is the URL that gave the values, against which a relative whole URL is read. */
export function fillTemplate(template: string, values: TemplateValues, base: string): string {
  const whole = WHOLE_URL.exec(template)?.[2];
  if (whole) return wholeUrl(whole, values[whole] ?? '', base);
  return fillPlaceholders(template, PLACEHOLDER, values);
}

/** For a template that names its own origin. `pattern` has the groups of PLACEHOLDER. */
export function fillPlaceholders(template: string, pattern: RegExp, values: TemplateValues): string {
  const url = template.replace(pattern, (_, plus: string, field: string) => escaped(values[field] ?? '', plus === '+'));
  // The whole URL is judged, since a value can also make a dot segment together with the text beside it.
  const sample = template.replace(pattern, 'x');
  if (dotSegments(url) <= dotSegments(sample) && URL.parse(url)?.origin === new URL(sample).origin) return url;
  const placeholders = template.match(pattern)?.join(' or ');
  throw new TemplateError(`The value of ${placeholders} would lead out of the template's path, as ".." does.`);
}
