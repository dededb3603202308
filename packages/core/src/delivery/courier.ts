// The only outbound HTTP: every call, poll and webhook goes through `send`.
import type { MessageId, Method, Outcome } from '@holdline/client/protocol';
import { excerpt } from '../text.ts';
import { type Address, parseAddress } from './address.ts';
import { Connections } from './connections.ts';
import { Exchange, type RawResponse } from './exchange.ts';
import { type AddressGuard, BlockedError } from './guard.ts';
import { type Hop, redirect } from './redirect.ts';
import { Resolver } from './resolver.ts';
import type { Signer } from './signer.ts';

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
  /** Without it, the request is not signed. */
  message?: Omit<MessageId, 'host'>;
  /** In seconds, for all hops together, from connecting to the last byte. */
  timeout: number;
  followRedirects: boolean;
  maxResponseBytes: number;
}

export interface Delivery {
  outcome: Outcome;
  durationMs: number;
  response?: RawResponse;
  /** A sentence, on every outcome but `success`. */
  error?: string;
  /** The request went out and no answer came. */
  unanswered?: boolean;
}

/** The reason with which the deadline aborts a request. Any other reason is an interruption. */
const DEADLINE = Symbol('deadline');

function describeNetworkError(error: NodeJS.ErrnoException): string {
  const cause = excerpt(error.message?.trim() || error.code || 'unknown cause', 300);
  const isCertificate = /CERT|SELF_SIGNED|UNABLE_TO_(GET|VERIFY)/.test(error.code ?? '');
  const remedy = isCertificate ? ' If a private CA signed its certificate, name that CA in NODE_EXTRA_CA_CERTS.' : '';
  return `No answer: ${cause}${error.code && !cause.includes(error.code) ? ` (${error.code})` : ''}.${remedy}`;
}

function failure(
  error: unknown,
  { aborted, reason }: AbortSignal,
  timeout: number,
): Pick<Delivery, 'outcome' | 'error'> {
  if (reason === DEADLINE) return { outcome: 'timeout', error: `No whole answer came within ${timeout} s.` };
  if (aborted) return { outcome: 'interrupted', error: String(reason) };
  if (error instanceof BlockedError) return { outcome: 'blocked', error: error.message };
  return { outcome: 'network_error', error: describeNetworkError(error as Error) };
}

function answered(response: RawResponse, durationMs: number, remark?: string): Delivery {
  const { statusCode } = response;
  if (statusCode < 300) return { outcome: 'success', durationMs, response };
  return {
    outcome: 'http_error',
    durationMs,
    response,
    error: `The answer was ${statusCode}${remark ? ` ${remark}` : ''}.`,
  };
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

  /** Never rejects. To interrupt it, abort `controller` with a sentence as the reason. */
  async send(outgoing: Outgoing, controller: AbortController): Promise<Delivery> {
    const began = performance.now();
    const deadline = setTimeout(() => controller.abort(DEADLINE), Math.ceil(outgoing.timeout * 1000));
    const { signal } = controller;
    let exchange: Exchange | undefined;
    signal.onabort = () => exchange?.fail(signal.reason);
    try {
      const first = parseAddress(outgoing.url);
      let hop: Hop = { number: 0, address: first, method: outgoing.method, body: outgoing.body };
      for (;;) {
        const { address, method, body } = hop;
        if (this.guard.refusesLiteral(address.hostname)) throw new BlockedError(address.hostname);
        signal.throwIfAborted();
        const request = {
          origin: address.origin,
          path: address.path,
          method,
          body,
          headers: this.headers(outgoing, hop, first),
        };
        const connection = this.connections.take(address);
        const response = await new Promise<RawResponse>((resolve, reject) => {
          const handler = new Exchange(outgoing.maxResponseBytes, resolve, reject);
          const dispatch = (): boolean => connection.dispatcher.dispatch(request, handler);
          exchange = handler;
          if (connection.proxied) this.resolver.checkForProxy(address.hostname).then(dispatch, reject);
          else dispatch();
        }).catch((error: unknown) => {
          connection.close();
          throw error;
        });
        if (response.truncated) connection.close();
        else this.connections.giveBack(connection);

        const isRedirect = response.statusCode >= 300 && response.statusCode < 400;
        const next = isRedirect ? redirect(hop, response, outgoing.followRedirects) : undefined;
        if (typeof next !== 'object') return answered(response, performance.now() - began, next);
        hop = next;
      }
    } catch (error) {
      const { outcome, error: sentence } = failure(error, signal, outgoing.timeout);
      const unanswered = outcome !== 'blocked' && exchange?.sent;
      return { outcome, error: sentence, unanswered, durationMs: performance.now() - began };
    } finally {
      clearTimeout(deadline);
    }
  }

  private headers(outgoing: Outgoing, { address, body }: Hop, first: Address): string[] {
    const { headers = [], privateHeaders = [], authorization = first.authorization, message } = outgoing;
    const all = body ? ['content-type', outgoing.contentType ?? 'application/json', ...headers] : [...headers];
    if (address.origin === first.origin) {
      all.push(...privateHeaders);
      if (authorization && !hasHeader(all, 'authorization')) all.push('authorization', authorization);
      if (message) all.push(...this.signer.sign({ ...message, host: address.host }, body ?? ''));
    }
    if (!hasHeader(all, 'user-agent')) all.push('user-agent', 'Holdline');
    return all;
  }
}

function hasHeader(headers: string[], name: string): boolean {
  return headers.some((text, index) => index % 2 === 0 && text.length === name.length && text.toLowerCase() === name);
}
