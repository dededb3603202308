import { MIMEType } from 'node:util';
import { getBOMEncoding, isomorphicDecode, TextDecoder } from '@exodus/bytes/encoding.js';
import { memoize } from '@holdline/protocol';

const decoderFor = memoize((contentType: string) => {
  try {
    return new TextDecoder(new MIMEType(contentType).params.get('charset') ?? 'utf-8', { fatal: true });
  } catch {
    return new TextDecoder('utf-8', { fatal: true });
  }
});

/** The text in the charset that a Content-Type names (else UTF-8), or undefined if the bytes are not such text. */
export function decodeText(bytes: Uint8Array, contentType = '', cutShort = false): string | undefined {
  const decoder = decoderFor(contentType);
  try {
    // A decoder keeps the half of a character at which a body was cut, so that one cannot be shared.
    if (cutShort) return new TextDecoder(decoder.encoding, { fatal: true }).decode(bytes, { stream: true });
    return decoder.decode(bytes);
  } catch {
    return undefined;
  }
}

/** The charset that a document names itself, by a byte order mark or an XML declaration. */
function ownCharset(bytes: Uint8Array): string | undefined {
  const start = isomorphicDecode(bytes.subarray(0, 200));
  return getBOMEncoding(bytes) ?? /^\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w.:-]+)/.exec(start)?.[1];
}

/** UTF-8 goes before any label: some senders label it Latin-1, and hardly any other text is valid UTF-8 by chance. */
export function decodeSentText(bytes: Uint8Array, contentType?: string): string | undefined {
  // UTF-16 may be valid UTF-8, but no text has its zero bytes.
  const utf8 = bytes[0] === 0 || bytes[1] === 0 ? undefined : decodeText(bytes);
  if (utf8 !== undefined) return utf8;
  const charset = ownCharset(bytes);
  return decodeText(bytes, charset ? `text/plain; charset=${charset}` : contentType);
}
