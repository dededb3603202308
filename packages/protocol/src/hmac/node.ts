import { createHmac, type KeyObject } from 'node:crypto';

export type HmacKey = Uint8Array | KeyObject;

/** The HMAC-SHA256 of a prefix and a body, in base64. */
export function hmac(key: HmacKey, prefix: string, body: string | Uint8Array): string {
  return createHmac('sha256', key).update(prefix).update(body).digest('base64');
}
