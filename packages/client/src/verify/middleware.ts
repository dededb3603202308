import type { IncomingMessage, ServerResponse } from 'node:http';
import { HoldlineError, hasStatus } from '../error.ts';
import { Verifier, type VerifierOptions } from './verifier.ts';

export interface MiddlewareOptions extends VerifierOptions {
  /** The most bytes to read, 4 MiB by default. Holdline sends a larger webhook again, without its result. */
  limit?: number;
}

/** Express middleware, typed without Express so that the SDK does not depend on it. */
export type Middleware = (request: IncomingMessage, response: ServerResponse, next: (error?: unknown) => void) => void;

type ExpressRequest = IncomingMessage & { body?: unknown; rawBody?: unknown };
type ExpressResponse = ServerResponse & { locals?: Record<string, unknown> };

const JSON_TYPE = /^application\/([^;]+\+)?json\b/i;

/** Lets only Holdline's calls through. `req.body` is the payload, and `res.locals.holdline` the `VerifiedCall`. */
export function verifyCalls(options: MiddlewareOptions): Middleware {
  const verifier = new Verifier(options);
  return middleware(options, (rawBody, request, response) => {
    const call = verifier.call(rawBody, request.headers);
    request.body =
      call.body && JSON_TYPE.test(request.headers['content-type'] ?? '') ? payloadOf(call.body) : call.body;
    response.locals = Object.assign(response.locals ?? {}, { holdline: call });
  });
}

/** Lets only Holdline's webhooks through. `req.body` is the `VerifiedWebhook`, `VerifiedGroup` or `VerifiedAlert`. */
export function verifyWebhooks(options: MiddlewareOptions): Middleware {
  const verifier = new Verifier(options);
  return middleware(options, (rawBody, request) => {
    request.body = verifier.webhook(rawBody, request.headers);
  });
}

function middleware(
  { limit = 4 * 2 ** 20 }: MiddlewareOptions,
  accept: (rawBody: string | Uint8Array, request: ExpressRequest, response: ExpressResponse) => void,
): Middleware {
  return async (request, response, next) => {
    try {
      accept(await rawBodyOf(request, limit), request, response);
    } catch (error) {
      // A fault of the application goes to its error handler: it gets logged, and after a 500 Holdline tries again.
      if (!hasStatus(error, 400, 401, 413)) return next(error);
      response.writeHead(error.status, { 'content-type': 'application/json' });
      return void response.end(JSON.stringify({ error: error.message, code: error.code }));
    }
    next();
  };
}

async function rawBodyOf(request: ExpressRequest, limit: number): Promise<string | Uint8Array> {
  if (!request.readableEnded) return readBody(request, limit);
  // `express.raw()` leaves the bytes in `body`; NestJS and Cloud Functions keep them in `rawBody`.
  const kept = [request.rawBody, request.body].find((body) => Buffer.isBuffer(body));
  if (kept) return kept;
  throw new HoldlineError(
    'The signature covers the raw body, which a parser has already consumed. ' +
      'Mount this route before app.use(express.json()), or give it express.raw() instead.',
    { code: 'raw_body_needed', status: 500 },
  );
}

/** Reads on past the limit, keeping nothing: a sender that is cut off never sees the 413. */
async function readBody(request: IncomingMessage, limit: number): Promise<Uint8Array> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request) {
    size += chunk.length;
    if (size <= limit) chunks.push(chunk);
  }
  if (size > limit) throw new HoldlineError(`The body is over ${limit} bytes.`, { code: 'too_large', status: 413 });
  return Buffer.concat(chunks);
}

function payloadOf(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    throw new HoldlineError('The body is not the JSON that its Content-Type says.', {
      code: 'invalid_json',
      status: 400,
    });
  }
}
