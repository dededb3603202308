import type { ApiError } from '@holdline/protocol';
import { sendOnce } from '#http';
import { HoldlineError, invalidOption } from './error.ts';
import { type Fetch, sendWith } from './http/fetch.ts';
import type { HttpAnswer, HttpRequest, NoAnswer, SendOnce } from './http/request.ts';
import { parseHttpUrl } from './http-url.ts';
import { pause } from './pause.ts';

export interface HoldlineOptions {
  /** Such as `http://127.0.0.1:3000`. */
  baseUrl: string;
  /** A client that only sends signals by token needs none. */
  apiKey?: string;
  /** Seconds for each try of a request, on top of any `wait`. Default 30. */
  timeout?: number;
  /** Further tries after no answer, a 502, a 503 or a 504. Default 5. */
  maxRetries?: number;
  /** In place of `JSON.parse` and `JSON.stringify`, for numbers that a double cannot hold. */
  parseJson?: (text: string) => unknown;
  stringifyJson?: (value: unknown) => string;
  /** Makes the requests in place of the SDK's own client, such as a service binding's or the test kit's. */
  fetch?: Fetch;
}

export interface RequestOptions {
  /** Aborting rejects with the signal's reason. It stops the request, not the task. */
  signal?: AbortSignal;
}

interface Exchange extends RequestOptions {
  query?: Record<string, string | number | undefined>;
  headers?: Record<string, string | undefined>;
  /** JSON text. */
  body?: string;
  /** Seconds that the server may hold its answer. */
  wait?: number;
}

const HEADERS = { 'content-type': 'application/json', 'user-agent': 'holdline-client' };
// No 429: a full queue asks the caller to slow down, and retries that pile up inside the SDK would hide that.
const RETRIED_STATUSES = [502, 503, 504];
const FIRST_PAUSE_MS = 200;
const LONGEST_PAUSE_MS = 10_000;

/** The one place that speaks HTTP. It repeats any request, so each that it is given must be safe to repeat. */
export class Transport {
  readonly stringify: (value: unknown) => string;
  readonly #parse: (text: string) => unknown;
  readonly #sendOnce: SendOnce;
  readonly #origin: string;
  readonly #prefix: string;
  readonly #authorization: string | undefined;
  readonly #timeout: number;
  readonly #maxRetries: number;

  constructor({ baseUrl, apiKey, timeout = 30, maxRetries = 5, parseJson, stringifyJson, fetch }: HoldlineOptions) {
    const url = parseHttpUrl(baseUrl);
    if (!url) throw invalidOption('baseUrl must be an http or https URL, such as http://127.0.0.1:3000.');
    if (!(timeout > 0)) throw invalidOption('timeout must be a number of seconds above 0.');
    // The error of fetch would quote the key.
    if (/[^\t -~\x80-\xff]/.test(apiKey?.trim() ?? '')) throw invalidOption('apiKey has a character that no key has.');
    this.stringify = stringifyJson ?? JSON.stringify;
    this.#parse = parseJson ?? JSON.parse;
    this.#sendOnce = fetch ? sendWith(fetch) : sendOnce;
    this.#origin = url.origin;
    this.#prefix = `${url.origin}${url.pathname.replace(/(\/v1)?\/*$/, '')}/v1/`;
    this.#authorization = apiKey ? `Bearer ${apiKey.trim()}` : undefined;
    this.#timeout = timeout;
    this.#maxRetries = maxRetries;
  }

  async send<Answer>(
    method: HttpRequest['method'],
    path: string,
    { query, headers, body, wait, signal }: Exchange = {},
  ): Promise<Answer> {
    const request: HttpRequest = {
      url: this.#prefix + path + queryString({ ...query, wait }),
      method,
      headers: definedOf({ ...HEADERS, authorization: this.#authorization, ...headers }),
      body,
      timeoutMs: (this.#timeout + (wait ?? 0)) * 1000,
      signal,
    };
    for (let tries = 1; ; tries++) {
      const outcome = await this.#sendOnce(request);
      if ('failure' in outcome) signal?.throwIfAborted();
      if (tries > this.#maxRetries || !isWorthRepeating(outcome)) return this.#conclude(outcome, tries);
      await pause(pauseMs(outcome, tries), signal);
    }
  }

  #conclude<Answer>(outcome: HttpAnswer | NoAnswer, tries: number): Answer {
    if ('failure' in outcome) {
      const code = outcome.failure === 'timeout' ? 'request_timeout' : 'network_error';
      throw new HoldlineError(`No answer from Holdline at ${this.#origin}: ${outcome.message}`, { code, tries });
    }
    const { status, text } = outcome;
    const answer = status === 204 ? {} : this.#read(text);
    if (answer && status < 300) return answer as Answer;
    const details = { status, retryAfter: secondsAsked(outcome) || undefined, tries };
    const { error, code } = (answer ?? {}) as Partial<ApiError>;
    if (typeof error === 'string' && typeof code === 'string') throw new HoldlineError(error, { ...details, code });
    const message = `${this.#origin} answered ${status}, and not as Holdline does. Check the URL and any proxy in between.`;
    throw new HoldlineError(message, { ...details, code: 'unexpected_response' });
  }

  #read(text: string): unknown {
    try {
      return this.#parse(text);
    } catch {
      return undefined;
    }
  }
}

/** `Retry-After` is a number of seconds, or a date. */
function secondsAsked(outcome: HttpAnswer | NoAnswer): number {
  const text = ('status' in outcome && outcome.retryAfter) || '0';
  const seconds = /^[\d.]+$/.test(text) ? Number(text) : (Date.parse(text) - Date.now()) / 1000;
  return Math.max(seconds || 0, 0);
}

function isWorthRepeating(outcome: HttpAnswer | NoAnswer): boolean {
  if ('failure' in outcome) return outcome.failure !== 'lasting';
  return RETRIED_STATUSES.includes(outcome.status) && secondsAsked(outcome) * 1000 <= LONGEST_PAUSE_MS;
}

/** Jittered, so that the clients of a server that comes back do not all arrive at once. */
function pauseMs(outcome: HttpAnswer | NoAnswer, tries: number): number {
  const backoff = Math.min(FIRST_PAUSE_MS * 2 ** (tries - 1), LONGEST_PAUSE_MS);
  return Math.max(backoff, secondsAsked(outcome) * 1000) * (1 + Math.random() / 5);
}

function definedOf(fields: Record<string, string | number | undefined>): Record<string, string> {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  return Object.fromEntries(given.map(([name, value]) => [name, `${value}`]));
}

function queryString(query: NonNullable<Exchange['query']>): string {
  const params = new URLSearchParams(definedOf(query));
  return params.size > 0 ? `?${params}` : '';
}

/** One segment of a path. URLs drop `.` and `..` however they are escaped, which would reach another route. */
export function segment(what: string, text: string): string {
  if (!text || text === '.' || text === '..') throw invalidOption(`${what} cannot be ${JSON.stringify(text)}.`);
  return encodeURIComponent(text);
}

/** A header holds bytes, which the server reads as UTF-8. */
export function keyHeader(key: string = crypto.randomUUID()): Exchange['headers'] {
  return { 'idempotency-key': String.fromCharCode(...new TextEncoder().encode(key)) };
}
