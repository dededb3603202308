import type { RequestHeaders } from '@holdline/operations';
import { check } from '@holdline/operations';
import { idempotencyKey } from '@holdline/protocol/schemas';
import type { Request } from 'express';

const TRACEPARENT = /^[\da-f]{2}-[\da-f]{32}-[\da-f]{16}-[\da-f]{2}$/;
/** As much as W3C Trace Context asks every system to pass on. */
const LONGEST_TRACESTATE = 512;

export function readHeaders({ headers }: Request): RequestHeaders {
  const { 'idempotency-key': key, traceparent, tracestate = '' } = headers as Record<string, string | undefined>;
  return {
    idempotencyKey: key ? check(idempotencyKey, decodeKey(key), 'Idempotency-Key') : undefined,
    trace: traceparent && TRACEPARENT.test(traceparent) ? { traceparent, tracestate: keptOf(tracestate) } : undefined,
  };
}

/** The first entries, which are the newest, as far as they fit whole. */
function keptOf(tracestate: string): string | null {
  return tracestate.slice(0, Math.max(`${tracestate},`.lastIndexOf(',', LONGEST_TRACESTATE), 0)) || null;
}

/** Node reads header bytes as Latin-1; as UTF-8 they are the same key as in a body. */
function decodeKey(key: string): string {
  const decoded = Buffer.from(key, 'latin1').toString();
  return decoded.includes('\ufffd') ? key : decoded;
}
