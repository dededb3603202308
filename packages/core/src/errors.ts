/** A request that is turned down. Its message says what is wrong and what to do. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    /** In seconds. */
    readonly retryAfter?: number,
  ) {
    super(message);
  }
}

/** A reason not to start. Its message names the remedy. */
export class StartupError extends Error {}

/** Redis is away or silent. What was asked of it may have been done all the same. */
export class StoreUnavailableError extends Error {}

/** What a caller is told of an error, unless it is a fault of ours. */
export function refusalFor(error: unknown): Refusal | undefined {
  if (error instanceof StoreUnavailableError) return storeUnavailable();
  return error instanceof Refusal ? error : undefined;
}

/** For work in which one part may be refused while the rest goes on. Any other error is thrown again. */
export function asRefusal(error: unknown): Refusal {
  const refusal = refusalFor(error);
  if (refusal) return refusal;
  throw error;
}

/** Runs a check on a part of a request, and names that part in its refusal. */
export function within<Value>(path: string, check: () => Value): Value {
  try {
    return check();
  } catch (error) {
    throw error instanceof Refusal && error.status < 500
      ? new Refusal(error.status, error.code, `${path}: ${error.message}`)
      : error;
  }
}

export function invalid(message: string): Refusal {
  return new Refusal(400, 'invalid_request', message);
}

export function requestTimeout(): Refusal {
  const remedy = 'Send it again, and check that its Content-Length is right.';
  return new Refusal(408, 'request_timeout', `The request stopped coming before its end. ${remedy}`);
}

export function taskNotFound(): Refusal {
  return new Refusal(
    404,
    'not_found',
    'No task has this id. Check it; a task may be deleted, and is dropped after its retention.',
  );
}

/** `how` follows "Redis is". */
export function storeFull(how: string): Refusal {
  const remedy = 'Try again later, raise maxmemory, add a history or lower HOLDLINE_RETENTION.';
  return new Refusal(503, 'store_full', `Redis is ${how}. ${remedy}`, 5);
}

export function storeUnavailable(): Refusal {
  const remedy = 'Try again; repeat a create with the same Idempotency-Key, since it may have been stored.';
  return new Refusal(503, 'store_unavailable', `Redis is not answering, or is waiting for a replica. ${remedy}`, 1);
}
