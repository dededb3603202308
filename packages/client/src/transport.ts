import type { ApiError } from '@holdline/protocol';
import got, { type Got, RequestError, type Response, type RetryObject } from 'got';
import { HoldlineError, invalidOption } from './error.ts';
import { parseHttpUrl } from './http-url.ts';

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
}

export interface RequestOptions {
  /** Aborting rejects with the signal's reason. It stops the request, not the task. */
  signal?: AbortSignal;
}

type Verb = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

interface Exchange extends RequestOptions {
  query?: Record<string, string | number | undefined>;
  headers?: Record<string, string | undefined>;
  /** JSON text. */
  body?: string;
  /** Seconds that the server may hold its answer. */
  wait?: number;
}

// No 429: a full queue asks the caller to slow down, and retries that pile up inside the SDK would hide that.
const RETRIED_STATUSES = [502, 503, 504];
const FIRST_PAUSE_MS = 200;
const LONGEST_PAUSE_MS = 10_000;

/** The one place that speaks HTTP. It repeats any request, so each that it is given must be safe to repeat. */
export class Transport {
  readonly stringify: (value: unknown) => string;
  readonly #parse: (text: string) => unknown;
  readonly #got: Got;
  readonly #origin: string;
  readonly #timeout: number;

  constructor({ baseUrl, apiKey, timeout = 30, maxRetries = 5, parseJson, stringifyJson }: HoldlineOptions) {
    const url = parseHttpUrl(baseUrl);
    if (!url) throw invalidOption('baseUrl must be an http or https URL, such as http://127.0.0.1:3000.');
    if (!(timeout > 0)) throw invalidOption('timeout must be a number of seconds above 0.');
    this.stringify = stringifyJson ?? JSON.stringify;
    this.#parse = parseJson ?? JSON.parse;
    this.#origin = url.origin;
    this.#timeout = timeout;
    this.#got = got.extend({
      prefixUrl: `${url.origin}${url.pathname.replace(/(\/v1)?\/*$/, '')}/v1`,
      headers: {
        authorization: apiKey ? `Bearer ${apiKey.trim()}` : undefined,
        'content-type': 'application/json',
        'user-agent': 'holdline-client',
      },
      // A redirect would turn a create into a GET, or take the key elsewhere.
      followRedirect: false,
      throwHttpErrors: false,
      retry: {
        limit: maxRetries,
        methods: ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'],
        statusCodes: RETRIED_STATUSES,
        errorCodes: [...(got.defaults.options.retry.errorCodes ?? []), 'EHOSTUNREACH', 'ECONNABORTED'],
        maxRetryAfter: LONGEST_PAUSE_MS,
        enforceRetryRules: true,
        calculateDelay: pauseBeforeRetry,
      },
    });
  }

  async send<Answer>(
    method: Verb,
    path: string,
    { query, headers, body, wait, signal }: Exchange = {},
  ): Promise<Answer> {
    const response = await this.#got(path + queryString({ ...query, wait }), {
      method,
      headers: headers ?? {},
      body,
      signal,
      timeout: { request: (this.#timeout + (wait ?? 0)) * 1000 },
    }).catch((error: unknown) => {
      signal?.throwIfAborted();
      throw error instanceof RequestError ? this.#unanswered(error) : error;
    });
    const answer = response.statusCode === 204 ? {} : this.#read(response.body);
    if (answer && response.statusCode < 300) return answer as Answer;
    throw this.#refused(response, answer as Partial<ApiError> | undefined);
  }

  #read(text: string): unknown {
    try {
      return this.#parse(text);
    } catch {
      return undefined;
    }
  }

  #unanswered({ message, code, request }: RequestError): HoldlineError {
    return new HoldlineError(`No answer from Holdline at ${this.#origin}: ${message || code}`, {
      code: code === 'ETIMEDOUT' ? 'request_timeout' : 'network_error',
      tries: (request?.retryCount ?? 0) + 1,
    });
  }

  #refused({ statusCode: status, headers, retryCount }: Response, answer?: Partial<ApiError>): HoldlineError {
    const details = { status, retryAfter: Number(headers['retry-after']) || undefined, tries: retryCount + 1 };
    if (typeof answer?.error === 'string' && typeof answer.code === 'string') {
      return new HoldlineError(answer.error, { ...details, code: answer.code });
    }
    const message = `${this.#origin} answered ${status}, and not as Holdline does. Check the URL and any proxy in between.`;
    return new HoldlineError(message, { ...details, code: 'unexpected_response' });
  }
}

/** Jittered, so that the clients of a server that comes back do not all arrive at once. */
function pauseBeforeRetry({ attemptCount, retryAfter = 0 }: RetryObject): number {
  const backoff = Math.min(FIRST_PAUSE_MS * 2 ** (attemptCount - 1), LONGEST_PAUSE_MS);
  return Math.max(backoff, retryAfter || 0) * (1 + Math.random() / 5);
}

function queryString(query: NonNullable<Exchange['query']>): string {
  const params = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) if (value !== undefined) params.set(name, `${value}`);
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
