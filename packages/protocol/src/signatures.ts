import { hmac } from '#hmac';
import type { HmacKey } from './hmac/node.ts';
import { memoize } from './memoize.ts';

export const SIGNATURE_HEADERS = [
  'webhook-id',
  'webhook-timestamp',
  'webhook-signature',
  'x-asyncqueue-signature',
] as const;

export type MessageKind = 'call' | 'webhook';

export interface MessageId {
  kind: MessageKind;
  /** The host it was sent to, as `URL.host` writes it: with its port, unless that is the scheme's default. */
  host: string;
  /** Tells messages of one kind apart. Letters, digits and dashes. */
  name: string;
}

const toHex = memoize((text: string) => new TextEncoder().encode(text).toHex());

/** The host is in hex because Standard Webhooks joins the id, the time and the body with dots. */
export function formatMessageId({ kind, name, host }: MessageId): string {
  return `${kind}_${name}_${toHex(host)}`;
}

export function parseMessageId(text: string): MessageId | undefined {
  const [, kind, name, hex] = /^(call|webhook)_([a-z0-9-]+)_((?:[0-9a-f]{2})+)$/.exec(text) ?? [];
  if (!name || !hex) return undefined;
  return { kind: kind as MessageKind, name, host: new TextDecoder().decode(Uint8Array.fromHex(hex)) };
}

/** The key bytes of a `whsec_` secret, or undefined if the text is not one. */
export function decodeSecret(secret: string): Uint8Array | undefined {
  const encoded = /^whsec_([A-Za-z0-9+/]+)={0,2}$/.exec(secret)?.[1];
  // A last character that stands alone makes no byte.
  return encoded ? Uint8Array.fromBase64(encoded.length % 4 === 1 ? encoded.slice(0, -1) : encoded) : undefined;
}

/** One entry of the `webhook-signature` header. */
export function standardSignature(
  key: HmacKey,
  id: string,
  timestamp: string | number,
  body: string | Uint8Array,
): string {
  return `v1,${hmac(key, `${id}.${timestamp}.`, body)}`;
}
