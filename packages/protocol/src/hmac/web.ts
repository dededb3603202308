// For runtimes without node:crypto. WebCrypto gives only promises, and a verifier that someone forgot to await would let
// every forgery through.
import { hmac as keyed } from '@noble/hashes/hmac.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { utf8ToBytes } from '@noble/hashes/utils.js';

export function hmac(key: Uint8Array, prefix: string, body: string | Uint8Array): string {
  const bytes = typeof body === 'string' ? utf8ToBytes(body) : body;
  return keyed.create(sha256, key).update(utf8ToBytes(prefix)).update(bytes).digest().toBase64();
}
