// The head of an answer is its status line and headers. undici refuses some that curl and browsers read, and a refusal
// would have a call repeated that the target has already carried out. So such a head is mended before undici sees it.

/** As in curl. */
export const MAX_HEAD_BYTES = 300 * 1024;

const BLANK_LINE = Buffer.from('\r\n\r\n');
const STATUS_LINE = /^HTTP\/(\d)(?:\.(\d))?[ \t]+(\d{3})(?!\d)/i;
const FIELD = /^([!#$%&'*+.^_`|~\w-]+)[ \t]*:(.*)$/s;
const OTHER_FIELDS = String.raw`(?:(?!(?i:content-length|transfer-encoding):)[\w-]+:[\t -~]*\r\n)*`;
const FRAMING = String.raw`(?i:content-length: \d{1,15}|transfer-encoding: chunked)\r\n`;
/** A final status that allows a body, and headers of the standard form, of which one says where the body ends. */
const REGULAR = new RegExp(
  String.raw`^HTTP/1\.[01] (?![23]04)[2-5]\d\d [ -~]*\r\n${OTHER_FIELDS}${FRAMING}${OTHER_FIELDS}\r\n$`,
);

/** An answer that has a status, but whose body cannot be found. The message goes on from "The target answered 200, but". */
export class UnreadableHead extends Error {
  constructor(
    readonly statusCode: number,
    problem: string,
  ) {
    super(problem);
  }
}

/** The items of a header that is a list, such as Content-Encoding. */
export function listed(header: string | string[] | undefined): string[] {
  return header
    ? (String(header)
        .toLowerCase()
        .match(/[^\s,]+/g) ?? [])
    : [];
}

/** The one header, if any, that says where the body ends. */
function framing(statusCode: number, lengths: string[], codings: string[]): string {
  if (statusCode === 204 || statusCode === 304) return '';
  const packings = codings.filter((coding) => coding !== 'chunked' && coding !== 'identity');
  if (codings.includes('chunked')) return `transfer-encoding: ${[...packings, 'chunked'].join(', ')}\r\n`;
  if (packings.length > 0) return `transfer-encoding: ${packings.join(', ')}\r\n`;
  if (lengths.length === 0) return '';
  const length = Number.parseInt(lengths.at(-1) as string, 10);
  if (Number.isSafeInteger(length) && length >= 0) return `content-length: ${length}\r\n`;
  throw new UnreadableHead(statusCode, 'its Content-Length is not a length');
}

/** The head in its standard form; nothing for a 1xx, which only says that the answer is still to come. */
function mend(head: string): string {
  const [, major, minor, code] = STATUS_LINE.exec(head) ?? [];
  if (!code) return head;
  if (code.startsWith('1')) return '';
  const lengths: string[] = [];
  const codings: string[] = [];
  let mended = `HTTP/1.${major === '1' && minor === '0' ? 0 : 1} ${code} \r\n`;
  for (const line of head.split(/\n(?![ \t])/).slice(1)) {
    const [, name, folded = ''] = FIELD.exec(line) ?? [];
    const value = folded.replace(/\r?\n[ \t]+|[^\t -~\x80-\xff]/g, ' ').trim();
    if (name?.toLowerCase() === 'content-length') lengths.push(value);
    else if (name?.toLowerCase() === 'transfer-encoding') codings.push(...listed(value));
    else if (name) mended += `${name}: ${value}\r\n`;
  }
  return `${mended}${framing(Number(code), lengths, codings)}\r\n`;
}

/** The first bytes of an answer, from its head on. */
interface Start {
  bytes: Buffer;
  /** Where the body begins, if it is chunked. */
  chunksAt?: number;
}

function start(head: string, bytes: Buffer): Start {
  return { bytes, chunksAt: /\ntransfer-encoding:.*chunked\r/i.test(head) ? head.length : undefined };
}

/** Gathers the first bytes of one answer until its head is whole. */
export class HeadReader {
  /** Latin-1, so that a character is a byte. */
  private text = '';

  /** Returns all that has come, with its head mended, or nothing while the head is not whole. */
  read(chunk: Buffer): Start | undefined {
    // Most heads come in one piece, and then the body need not be turned into text or copied.
    const usual = this.text ? '' : chunk.toString('latin1', 0, chunk.indexOf(BLANK_LINE) + BLANK_LINE.length);
    if (REGULAR.test(usual)) return start(usual, chunk);

    const known = this.text.length;
    const piece = chunk.toString('latin1');
    const mayEnd = /\n\r?\n/.test(this.text.slice(-2) + piece);
    this.text += piece;
    // A head that trickles in is not searched again from its start for every piece.
    if (!mayEnd && known > 'HTTP/'.length && this.text.length <= MAX_HEAD_BYTES) return undefined;
    for (;;) {
      const text = this.text.replace(/^[\r\n]+/, '');
      // It is not HTTP, which undici will say.
      if (!'HTTP/'.startsWith(text.slice(0, 5).toUpperCase())) return { bytes: Buffer.from(text, 'latin1') };
      const head = /^.*?\n\r?\n/s.exec(text)?.[0];
      if ((head ?? text).length > MAX_HEAD_BYTES) {
        throw new UnreadableHead(Number(STATUS_LINE.exec(text)?.[3]), `its headers are over ${MAX_HEAD_BYTES} bytes`);
      }
      this.text = text.slice(head?.length);
      if (!head) return undefined;
      const mended = mend(head);
      if (mended) return start(mended, Buffer.from(mended + this.text, 'latin1'));
    }
  }
}
