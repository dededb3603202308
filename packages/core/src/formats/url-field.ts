// Puts a callback URL into a call's body or query. All else there stays as it was written.

import { getMultipartBoundary } from '@remix-run/multipart-parser';
import { NoPlaceError, withValueAt } from './place.ts';

export interface CallBody {
  body?: string;
  /** Whether it came as `payload`, and so is JSON. */
  isPayload: boolean;
  contentType?: string;
}

/** For a form or a query. A parameter that already has the name is replaced. */
function withParameter(parameters: string, name: string, value: string): string {
  const others = parameters.split('&').filter((pair) => pair && !new URLSearchParams(pair).has(name));
  return [...others, new URLSearchParams({ [name]: value })].join('&');
}

function withPart(body: string, boundary: string, name: string, value: string): string {
  const end = body.lastIndexOf(`--${boundary}--`);
  if (end < 0) throw new NoPlaceError('adds a part to body, which does not end in the boundary of its Content-Type');
  const disposition = `Content-Disposition: form-data; name="${name.replace(/["\r\n]/g, encodeURIComponent)}"`;
  return `${body.slice(0, end)}--${boundary}\r\n${disposition}\r\n\r\n${value}\r\n${body.slice(end)}`;
}

function place(field: string, { body, isPayload, contentType = '' }: CallBody, url: string): string {
  if (/x-www-form-urlencoded/i.test(contentType)) return withParameter(body ?? '', field, url);
  if (isPayload) return withValueAt(body, field.split('.'), JSON.stringify(url));
  const boundary = getMultipartBoundary(contentType);
  if (boundary) return withPart(body ?? '', boundary, field, url);
  throw new NoPlaceError("needs a JSON payload, or a body with a form's Content-Type in headers");
}

/**
 * The body with the URL at `field`, which is a dotted path in a payload, or the name of a form's field. A create is
 * refused if there is no such place, but a stored task must still run: its `field` may be a plain name with a dot.
 */
export function withUrlField(field: string, given: CallBody, url: string): string | undefined {
  try {
    return place(field, given, url);
  } catch (error) {
    if (!(error instanceof NoPlaceError)) throw error;
    return given.isPayload ? withValueAt(given.body, [field], JSON.stringify(url)) : given.body;
  }
}

/** Why `withUrlField` would find no place for the URL, if it would find none. */
export function callbackUrlProblem(field: string, body: CallBody): string | undefined {
  try {
    place(field, body, '');
    return undefined;
  } catch (error) {
    if (error instanceof NoPlaceError) return `callbackConfig.urlField ${error.message}.`;
    throw error;
  }
}

export function withUrlParam(name: string, targetUrl: string, url: string): string {
  const [, start = '', query = ''] = /^([^?#]*)\??([^#]*)/.exec(targetUrl) ?? [];
  return `${start}?${withParameter(query, name, url)}`;
}
