import type { IncomingHttpHeaders } from 'node:http';
import { excerpt, type Reservation } from '@holdline/core';
import { type Dispatcher, errors } from 'undici';
import type { Connection } from './connections.ts';
import type { Deadline } from './deadline.ts';
import { endsEarly, isPacking, MAX_PACKING_BYTES, type Unpacked, unpack } from './encodings.ts';
import { listed, UnreadableHead } from './head.ts';

export interface RawResponse {
  statusCode: number;
  headers: IncomingHttpHeaders;
  /** Decompressed. */
  bytes: Buffer;
  truncated: boolean;
  /** Why the body cannot be read, to follow "The target answered 200, but". Then `bytes` are as they came. */
  problem?: string;
}

interface Reading {
  maxBytes: number;
  /** A status is an answer, whatever becomes of the body. */
  statusOnly?: boolean;
  deadline: Deadline;
  memory?: Reservation;
  /** Whose share of the memory the answer takes. */
  origin: string;
}

/** How long a body that is not wanted is waited for, so that its connection can be used again. */
const UNWANTED_BODY_MS = 250;
/** A packed body that is still coming is measured at this size, and whenever it has grown fourfold. */
const FIRST_MEASURE_BYTES = 16 * 1024;

/** One request and its answer, read up to a limit. */
export class Exchange implements Dispatcher.DispatchHandler {
  /** Whether the request reached a connected socket, so that the target may have acted on it. */
  sent = false;
  /** Whether the answer was read to its end. If not, its connection must be closed. */
  ended = false;
  connection?: Connection;
  private statusCode = 0;
  private headers: IncomingHttpHeaders = {};
  private codings: string[] = [];
  private readonly chunks: Buffer[] = [];
  private size = 0;
  private measureAt: number;
  /** No more of the body is taken. */
  private closed = false;
  private patience?: NodeJS.Timeout;
  /** Set while the answer is held back. */
  private resume?: () => void;
  private resolve!: (response: RawResponse) => void;
  private reject!: (error: unknown) => void;
  readonly response = new Promise<RawResponse>((resolve, reject) => {
    this.resolve = resolve;
    this.reject = reject;
  });

  constructor(readonly reading: Reading) {
    this.measureAt = Math.min(reading.maxBytes, FIRST_MEASURE_BYTES);
  }

  /** Does nothing once the whole answer has come, though it may still be being unpacked. */
  fail(error: unknown): void {
    if (this.ended) return;
    this.closed = true;
    if (this.reading.statusOnly && this.statusCode) this.answer(this.received(), true);
    else this.reject(error);
  }

  onRequestStart(): void {
    this.sent = true;
    this.connection?.wire?.expectAnswer();
  }

  onResponseStart(_controller: Dispatcher.DispatchController, statusCode: number, headers: IncomingHttpHeaders): void {
    if (statusCode < 200) return;
    this.statusCode = statusCode;
    this.headers = headers;
    if (this.reading.statusOnly)
      this.patience = setTimeout(() => this.answer(this.received(), true), UNWANTED_BODY_MS).unref();
    else
      this.codings = [...listed(headers['content-encoding']), ...listed(headers['transfer-encoding'])].filter(
        isPacking,
      );
  }

  onResponseData(controller: Dispatcher.DispatchController, chunk: Buffer): void {
    if (this.closed) return;
    const { maxBytes, statusOnly } = this.reading;
    if (!statusOnly) this.chunks.push(chunk);
    this.size += chunk.length;
    const isPacked = this.codings.length > 0;
    if (this.size > maxBytes + (isPacked ? MAX_PACKING_BYTES : 0)) {
      this.finish(true);
      return;
    }
    if (isPacked && this.size > this.measureAt) void this.measure();
    const length = isPacked ? undefined : Math.min(Number(this.headers['content-length']), maxBytes) || undefined;
    const room = statusOnly ? undefined : this.roomFor(this.size, length);
    if (room) this.holdBack(this.connection?.wire ?? controller, room);
  }

  onResponseEnd(): void {
    if (this.closed) return;
    // undici takes a reset for the end of a body that has no length.
    const reset = this.connection?.wire?.socket.errored;
    this.ended = !reset;
    this.resume?.();
    if (reset && this.endsByClosing()) this.fail(reset);
    else this.finish(false);
  }

  onResponseError(_controller: Dispatcher.DispatchController, error: Error): void {
    if (this.closed) return;
    if (error instanceof UnreadableHead && error.statusCode >= 200) {
      this.statusCode = error.statusCode;
      this.answer(this.received(), false, error.message);
    } else if (this.statusCode && error instanceof errors.HTTPParserError && !error.message.includes('EOF')) {
      this.answer(this.received(), true, 'its chunks are malformed');
    } else this.fail(error);
  }

  private endsByClosing(): boolean {
    return !this.headers['content-length'] && !this.headers['transfer-encoding']?.endsWith('chunked');
  }

  private received(): Buffer {
    return Buffer.concat(this.chunks);
  }

  /** Gives a promise if the answer has to wait for memory. */
  private roomFor(size: number, length?: number): Promise<void> | undefined {
    const { memory, origin, deadline } = this.reading;
    const room = memory?.cover(size, length, origin);
    return room && deadline.during(room);
  }

  private holdBack(source: { pause(): void; resume(): void }, room: Promise<void>): void {
    source.pause();
    const resume = (): void => {
      if (this.resume !== resume) return;
      this.resume = undefined;
      source.resume();
    };
    this.resume = resume;
    room.then(resume);
  }

  /** A body does not say how large it is unpacked, so it is tried in the room that it has, and then in more. */
  private async unpack(packed: Buffer, partial: boolean): Promise<Unpacked> {
    const { maxBytes, memory } = this.reading;
    for (;;) {
      const limit = Math.min(memory?.bytes ?? maxBytes, maxBytes);
      const unpacked = await unpack(packed, this.codings, { limit, partial });
      if (!unpacked.isCut || limit === maxBytes || memory?.isReleased) return unpacked;
      await this.roomFor(limit + 1);
    }
  }

  /** Ends the reading if what has come already unpacks to more than the limit. Its faults can wait for the end. */
  private async measure(): Promise<void> {
    this.measureAt = this.size * 4;
    // By then a short body has ended, and is unpacked only once.
    await Promise.resolve();
    if (this.closed) return;
    const start = await this.unpack(this.received(), true).catch(() => {});
    if (start?.isCut) this.answer(start.bytes, true);
  }

  private finish(partial: boolean): void {
    this.closed = true;
    const { codings } = this;
    const received = this.received();
    this.chunks.length = 0;
    if (codings.length === 0) {
      this.answer(received, partial);
      return;
    }
    this.unpack(received, partial).then(
      ({ bytes, isCut }) => this.answer(bytes, partial || isCut),
      (error: Error) => {
        // Where no length is given, this is the only sign of a connection that was closed too soon.
        if (endsEarly(error) && this.endsByClosing()) this.reject(new Error('its body broke off'));
        else
          this.answer(
            received,
            partial,
            `its ${excerpt(codings.join(', '), 100)} body cannot be unpacked: ${error.message}`,
          );
      },
    );
  }

  private answer(bytes: Buffer, isCut: boolean, problem?: string): void {
    this.closed = true;
    clearTimeout(this.patience);
    const { statusCode, headers } = this;
    const { maxBytes } = this.reading;
    const truncated = isCut || bytes.length > maxBytes;
    this.resolve({ statusCode, headers, bytes: truncated ? bytes.subarray(0, maxBytes) : bytes, truncated, problem });
  }
}
