// The only outbound HTTP: every call, poll and webhook goes through `send`.

import type { Interruption, Reservation } from '@holdline/core';
import { type Address, excerpt, parseAddress, toMs } from '@holdline/core';
import { MAX_RESULT_BYTES, type MessageId, type Method, type Outcome } from '@holdline/protocol';
import { type ClientCertificate, Connections } from './connections.ts';
import { Deadline } from './deadline.ts';
import { acceptable } from './encodings.ts';
import { Exchange, type RawResponse } from './exchange.ts';
import { type AddressGuard, BlockedError } from './guard.ts';
import { withoutQuery, withQuery } from './query.ts';
import { type Hop, redirect } from './redirect.ts';
import { Resolver } from './resolver.ts';
import type { Signer } from './signer.ts';

/** How much is kept of an answer that is too long or cannot be read, to show what it was. */
const SAMPLE_BYTES = 64 * 1024;

/** A provider's. They go with each hop to one of its origins, and with no other. */
interface Credentials {
  origins: string[];
  /** Names and values in turn. They replace other headers of the same names. */
  headers?: string[];
  /** They replace other parameters of the same names. */
  query?: Record<string, string>;
  certificate?: ClientCertificate;
}

/** Headers are names and values in turn. */
export interface Outgoing {
  method: Method;
  url: string;
  body?: Buffer;
  contentType?: string;
  /** Sent on every hop. */
  headers?: string[];
  /** Sent to the origin of `url` only, like its password and the signatures. */
  privateHeaders?: string[];
  /** Private too, and used if `privateHeaders` has none. The default is the user and password in `url`. */
  authorization?: string;
  credentials?: Credentials;
  /** Its body has a secret, so no redirect to another origin is followed. */
  staysAtOrigin?: boolean;
  /** Without it, the request is not signed. */
  message?: Omit<MessageId, 'host'>;
  /** In seconds, for all hops together, from connecting to the last byte. */
  timeout: number;
  /** Whether to follow a redirect that drops the body. Left out, none is followed and no error offers the choice. */
  followRedirects?: boolean;
  /** Where to cut the answer. With null it must be whole, and one over MAX_RESULT_BYTES is no success. */
  maxResponseBytes: number | null;
  /** The status is the answer, whatever becomes of the body. */
  statusOnly?: boolean;
  /** It will not be repeated, so it must not be lost to a connection that the server is just closing. */
  lastChance?: boolean;
}

export interface Delivery {
  /** `http_error` with a 2xx is an answer that is too long or cannot be read: the target did act on the request. */
  outcome: Outcome;
  durationMs: number;
  response?: RawResponse;
  /** A sentence, on every outcome but `success`. */
  error?: string;
  /** The request went out and no answer came. */
  unanswered?: boolean;
}

function describeNetworkError(error: NodeJS.ErrnoException): string {
  const cause = excerpt(error.message?.trim() || error.code || 'unknown cause', 300);
  const isCertificate = /CERT|SELF_SIGNED|UNABLE_TO_(GET|VERIFY)/.test(error.code ?? '');
  const remedy = isCertificate ? ' If a private CA signed its certificate, name that CA in NODE_EXTRA_CA_CERTS.' : '';
  return `No answer: ${cause}${error.code && !cause.includes(error.code) ? ` (${error.code})` : ''}.${remedy}`;
}

/** Why a request was stopped from our side. */
class Stop {
  constructor(
    readonly outcome: 'timeout' | 'interrupted',
    readonly error: string,
  ) {}
}

function failure(error: unknown): Pick<Delivery, 'outcome' | 'error'> {
  if (error instanceof Stop) return error;
  if (error instanceof BlockedError) return { outcome: 'blocked', error: error.message };
  return { outcome: 'network_error', error: describeNetworkError(error as Error) };
}

function problemWith({ problem, truncated }: RawResponse, outgoing: Outgoing): string | undefined {
  if (outgoing.statusOnly) return undefined;
  if (problem || !truncated || outgoing.maxResponseBytes !== null) return problem;
  return `its body is over ${MAX_RESULT_BYTES / 2 ** 20} MiB. To accept the start of a longer one, set maxResponseBytes`;
}

function sampled(response: RawResponse): RawResponse {
  const { bytes } = response;
  return bytes.length > SAMPLE_BYTES
    ? { ...response, bytes: bytes.subarray(0, SAMPLE_BYTES), truncated: true }
    : response;
}

function answered(outgoing: Outgoing, response: RawResponse, durationMs: number, remark?: string): Delivery {
  const { statusCode } = response;
  const problem = problemWith(response, outgoing);
  if (statusCode < 300 && !problem) return { outcome: 'success', durationMs, response };
  const error =
    statusCode < 300
      ? `The target answered ${statusCode}, a 2xx, but ${problem}.`
      : `The answer was ${statusCode}${remark ? ` ${remark}` : ''}.`;
  return { outcome: 'http_error', durationMs, response: problem ? sampled(response) : response, error };
}

export class Courier {
  private readonly resolver: Resolver;
  private readonly connections: Connections;

  constructor(
    private readonly guard: AddressGuard,
    private readonly signer: Signer,
  ) {
    this.resolver = new Resolver(guard);
    this.connections = new Connections(this.resolver);
  }

  /** Never rejects. A large answer is read only as `memory` finds room for it. */
  async send(outgoing: Outgoing, interruption: Interruption, memory?: Reservation): Promise<Delivery> {
    let exchange: Exchange | undefined;
    let stopped: Stop | undefined;
    const stop = (outcome: Stop['outcome'], error: string): void => {
      stopped ??= new Stop(outcome, error);
      exchange?.fail(stopped);
    };
    const deadline = new Deadline(toMs(outgoing.timeout), () =>
      stop('timeout', `No whole answer came within ${outgoing.timeout} s.`),
    );
    interruption.listener = () => stop('interrupted', interruption.reason as string);
    if (interruption.reason) interruption.listener();
    try {
      const first = parseAddress(outgoing.url);
      const maxBytes = outgoing.maxResponseBytes ?? MAX_RESULT_BYTES;
      let hop: Hop = { number: 0, address: first, method: outgoing.method, body: outgoing.body };
      for (;;) {
        if (stopped) throw stopped;
        exchange = new Exchange({ maxBytes, statusOnly: outgoing.statusOnly, deadline, memory, origin: first.origin });
        const response = await this.carry(exchange, hop, outgoing, first);
        const isRedirect = response.statusCode >= 300 && response.statusCode < 400;
        const next = isRedirect ? redirect(hop, response, outgoing.followRedirects, outgoing.staysAtOrigin) : undefined;
        if (typeof next !== 'object') return answered(outgoing, response, deadline.elapsedMs, next);
        hop = next;
      }
    } catch (cause) {
      const { outcome, error } = failure(cause);
      return { outcome, error, unanswered: exchange?.sent, durationMs: deadline.elapsedMs };
    } finally {
      deadline.clear();
      interruption.listener = undefined;
    }
  }

  private async carry(exchange: Exchange, hop: Hop, outgoing: Outgoing, first: Address): Promise<RawResponse> {
    const { address, method, body } = hop;
    const { origin, hostname } = address;
    const credentials = outgoing.credentials?.origins.includes(origin) ? outgoing.credentials : undefined;
    const query = outgoing.credentials?.query;
    const path = query ? (credentials ? withQuery : withoutQuery)(address, query) : address.path;
    const headers = this.headers(outgoing, hop, first, credentials?.headers);
    if (this.guard.refusesLiteral(hostname)) throw new BlockedError(hostname);
    const connection = this.connections.take(
      address,
      outgoing.lastChance,
      credentials?.certificate,
      exchange.reading.deadline,
    );
    exchange.connection = connection;
    try {
      if (connection.proxied)
        await Promise.race([this.resolver.checkForProxy(hostname, connection), exchange.response]);
      connection.dispatcher.dispatch({ origin, path, method, body, headers }, exchange);
      const response = await exchange.response;
      if (exchange.ended) this.connections.giveBack(connection);
      else connection.abort();
      return response;
    } catch (error) {
      connection.abort();
      throw error;
    }
  }

  private headers(outgoing: Outgoing, { address, body }: Hop, first: Address, replacements?: string[]): string[] {
    const { headers = [], privateHeaders = [], authorization = first.authorization, message } = outgoing;
    const all = body ? ['content-type', outgoing.contentType ?? 'application/json', ...headers] : [...headers];
    if (address.origin === first.origin) {
      all.push(...privateHeaders);
      if (authorization && indexOfHeader(all, 'authorization') < 0) all.push('authorization', authorization);
      if (message)
        all.push(...this.signer.sign({ kind: message.kind, name: message.name, host: address.host }, body ?? ''));
    }
    if (replacements) replaceHeaders(all, replacements);
    if (indexOfHeader(all, 'user-agent') < 0) all.push('user-agent', 'Holdline');
    const accepted = indexOfHeader(all, 'accept-encoding');
    if (accepted >= 0) all[accepted + 1] = acceptable(all[accepted + 1] as string);
    return all;
  }
}

function replaceHeaders(headers: string[], replacements: string[]): void {
  for (let at = 0; at < replacements.length; at += 2) {
    const header = replacements.slice(at, at + 2);
    const index = indexOfHeader(headers, (header[0] as string).toLowerCase());
    headers.splice(index < 0 ? headers.length : index, 2, ...header);
  }
}

/** In names and values in turn. `name` is in lower case. */
export function indexOfHeader(headers: string[], name: string): number {
  return headers.findIndex(
    (text, index) => index % 2 === 0 && text.length === name.length && text.toLowerCase() === name,
  );
}
