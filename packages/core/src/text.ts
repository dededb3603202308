import { MIMEType } from 'node:util';
// Node's own decoder reads windows-1252 as Latin-1 on several of the versions that we support, and loses the euro sign.
import { TextDecoder } from '@exodus/bytes/encoding.js';
import { memoize } from './memoize.ts';

const charsetOf = memoize((contentType: string): string => {
  try {
    return new TextDecoder(new MIMEType(contentType).params.get('charset') ?? 'utf-8').encoding;
  } catch {
    return 'utf-8';
  }
});

/** The text in the charset that a Content-Type names (else UTF-8), or undefined if the bytes are not such text. */
export function decodeText(bytes: Uint8Array, contentType: string | undefined, cutShort = false): string | undefined {
  try {
    return new TextDecoder(charsetOf(contentType ?? ''), { fatal: true }).decode(bytes, { stream: cutShort });
  } catch {
    return undefined;
  }
}

/** Shortens someone else's text for use in a message of ours. */
export function excerpt(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most).toWellFormed()}…` : text;
}
