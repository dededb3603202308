// A request's body as bytes, read within the process's budget.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { promisify } from 'node:util';
import { unzip } from 'node:zlib';
import {
  ByteBudget,
  invalid,
  Refusal,
  Reservation,
  requestTimeout,
  STALLED_MS,
  UNCOUNTED_BYTES,
  untilSent,
} from '@holdline/core';

/** Of bodies as they arrive. Each takes a few times that until it is stored and answered. */
const budget = new ByteBudget(32 * 2 ** 20);
/** Each request that waits for room has its first chunks in memory. */
const MOST_WAITING = 2000;
const reservations = new WeakMap<IncomingMessage, Reservation>();

export function tooLarge(limit: number): Refusal {
  const remedy = 'Store large content elsewhere and send its URL.';
  return new Refusal(413, 'too_large', `The request is over the limit of ${limit / 2 ** 20} MiB. ${remedy}`);
}

function responseOf(request: IncomingMessage): ServerResponse {
  return (request as IncomingMessage & { res: ServerResponse }).res;
}

/** Gives a promise if the body has to wait for memory. It then counts until the request has been answered. */
function roomFor(request: IncomingMessage, size: number, length?: number): Promise<void> | undefined {
  if (size <= UNCOUNTED_BYTES) return undefined;
  if (!reservations.has(request)) {
    reservations.set(request, new Reservation(budget));
    untilSent(responseOf(request))(() => releaseBody(request));
  }
  const room = reservations.get(request)?.cover(size, length, request.socket.remoteAddress ?? '');
  if (!room || budget.waiting <= MOST_WAITING) return room;
  return Promise.reject(new Refusal(503, 'busy', 'Too many large requests are waiting to be read. Try again.', 1));
}

/** For a request that has no more use for its body, and will not be answered for some time. */
export function releaseBody(request: IncomingMessage): void {
  reservations.get(request)?.release();
}

/** Refuses as soon as the limit is passed, where a body parser would first read the request to its end. */
function receive(request: IncomingMessage, limit: number, isPacked: boolean): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const length = Number(request.headers['content-length']) || undefined;
    if (length && length > limit) return reject(tooLarge(limit));
    let chunks: Buffer[] | undefined = [];
    let size = 0;
    const refuse = (refusal: Refusal): void => {
      clearTimeout(silence);
      chunks = undefined;
      request.resume();
      reject(refusal);
    };
    // With `unref`, Node keeps its list of such timers between requests, and does not build it again for each.
    const silence = setTimeout(() => {
      const readSoFar = size;
      // If it was this process that stood still, more of the body is read before this runs.
      setImmediate(() => {
        if (!chunks || request.isPaused() || size > readSoFar) return;
        responseOf(request).setHeader('connection', 'close');
        refuse(requestTimeout());
      });
    }, STALLED_MS).unref();
    const goOn = (): void => {
      if (chunks) silence.refresh();
      request.resume();
    };
    request.on('data', (chunk: Buffer) => {
      if (!chunks) return;
      size += chunk.length;
      if (size > limit) return refuse(tooLarge(limit));
      chunks.push(chunk);
      if (size === length) return;
      silence.refresh();
      const room = roomFor(request, size, isPacked ? undefined : length);
      if (room) request.pause();
      room?.then(goOn, refuse);
    });
    request.on('end', () => {
      clearTimeout(silence);
      if (chunks) resolve(chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks));
      chunks = undefined;
    });
    request.on('error', () => refuse(invalid('The request broke off before its end.')));
  });
}

/** A body does not say how large it is unpacked, so it is tried in the room that it has, and then in more. */
async function unpack(request: IncomingMessage, bytes: Buffer, limit: number): Promise<Buffer> {
  for (;;) {
    const reservation = reservations.get(request);
    if (reservation?.isReleased) throw invalid('The request broke off before its answer.');
    const room = Math.min(reservation?.bytes ?? UNCOUNTED_BYTES, limit);
    try {
      return await promisify(unzip)(bytes, { maxOutputLength: room });
    } catch (error) {
      if (!(error instanceof RangeError)) {
        const encoding = request.headers['content-encoding'];
        throw invalid(`The body cannot be unpacked as ${encoding}. Send it with gzip, or with no Content-Encoding.`);
      }
    }
    if (room === limit) throw tooLarge(limit);
    await roomFor(request, room + 1);
  }
}

/** The body with its Content-Encoding undone. */
export function readBytes(request: IncomingMessage, limit: number): Promise<Buffer> {
  const isPacked = (request.headers['content-encoding']?.toLowerCase() ?? 'identity') !== 'identity';
  const sent = receive(request, limit, isPacked);
  return isPacked ? sent.then((bytes) => unpack(request, bytes, limit)) : sent;
}
