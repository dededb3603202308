import { decodeSecret } from '@holdline/protocol';
import { invalidOption } from '../error.ts';

/** Without its prefix, a secret must be this long, so that a placeholder such as "undefined" is never taken for one. */
const SHORTEST_BARE_BYTES = 16;

export function keyOf(secret: string): Uint8Array {
  const text = secret.trim();
  const bare = decodeSecret(`whsec_${text}`);
  const key = bare && bare.length >= SHORTEST_BARE_BYTES ? bare : decodeSecret(text);
  if (!key) throw invalidOption('secret must be the signing secret: base64, with or without whsec_ before it.');
  return key;
}
