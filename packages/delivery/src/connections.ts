// One undici dispatcher for each connection, rather than its Pool, for two reasons: a deadline must also close a socket
// that is still connecting, and Pool looks through all of its busy connections on every request.

import type { Socket } from 'node:net';
import type { SecureContext } from 'node:tls';
import type { Address } from '@holdline/core';
import { type buildConnector, Client, type Dispatcher } from 'undici';
import { blamingProxy, type Dial, Dialer, isForwarded } from './dialer.ts';
import { MAX_HEAD_BYTES } from './head.ts';
import { openFiles, type Waiter } from './open-files.ts';
import { MEMORY_MS, Pool } from './pool.ts';
import { type ProxyServer, readProxies } from './proxy-settings.ts';
import type { Resolver } from './resolver.ts';
import { proxyHeaders, proxyRefusal } from './tunnels.ts';
import { Wire } from './wire.ts';

/** Only the task's own timeout may end an attempt. */
const CLIENT_OPTIONS = { headersTimeout: 0, bodyTimeout: 0, maxHeaderSize: MAX_HEAD_BYTES };
/** An older connection is not used again, or a busy host would be called at its old address for ever. */
const MAX_AGE_MS = 30_000;

export interface ClientCertificate {
  /** Differs whenever the context does, since connections are shared by it. */
  id: string;
  context: SecureContext;
}

/** Its `deadline` is that of the request that has it now. */
export interface Connection extends Waiter {
  /** The key of its pool. */
  pool: string;
  /** Takes headers as names and values in turn. */
  dispatcher: Pick<Dispatcher, 'dispatch'>;
  proxied: boolean;
  createdAt: number;
  /** Once it is connected. */
  wire?: Wire;
  /** Closes its socket through an AbortSignal, at whatever stage it is. */
  abort(): void;
}

export class Connections {
  /** By origin and client certificate. */
  private readonly pools = new Map<string, Pool<Connection>>();
  private readonly proxyFor = readProxies(process.env);
  private readonly dialer: Dialer;

  constructor(resolver: Resolver) {
    this.dialer = new Dialer(resolver);
    openFiles.addIdleCloser(() => this.closeOneIdle());
    setInterval(() => {
      for (const [origin, pool] of this.pools) if (pool.open === 0) this.pools.delete(origin);
    }, MEMORY_MS).unref();
  }

  /** `lastChance` is for a request that will not be repeated if the other side closes the connection under it. */
  take(
    { origin }: Address,
    lastChance = false,
    certificate?: ClientCertificate,
    deadline?: Waiter['deadline'],
  ): Connection {
    const key = certificate ? `${origin} ${certificate.id}` : origin;
    const pool = this.pools.get(key);
    const connection = (lastChance ? pool?.takeSafe() : pool?.take()) ?? this.open(origin, key, certificate?.context);
    connection.deadline = deadline;
    return connection;
  }

  giveBack(connection: Connection): void {
    connection.deadline = undefined;
    // TLS confirms a write only at the end of the event loop's turn, and a quick answer comes before that.
    if (connection.wire?.socket.writableLength) setImmediate(() => this.keepIdle(connection));
    else this.keepIdle(connection);
  }

  private keepIdle(connection: Connection): void {
    const socket = connection.wire?.socket;
    // One that was answered early is left to send the rest of its request, until undici closes it as idle.
    if (!socket?.writable || socket.writableLength > 0) return;
    const now = performance.now();
    if (now - connection.createdAt > MAX_AGE_MS) connection.abort();
    else this.pools.get(connection.pool)?.giveBack(connection, now);
  }

  private closeOneIdle(): boolean {
    for (const pool of this.pools.values()) if (pool.closeOldest()) return true;
    return false;
  }

  private open(origin: string, pool: string, secureContext?: SecureContext): Connection {
    const url = new URL(origin);
    const dial: Dial = { origin: url, proxy: this.proxyFor(url), secureContext };
    const connect: buildConnector.connector = (_options, callback) => {
      const began = performance.now();
      this.dialer.open(dial, connection).then(
        (socket) => {
          this.watch(connection, socket, performance.now() - began);
          callback(null, socket);
        },
        (error: Error) => callback(error, null),
      );
    };
    const client = new Client(url, { ...CLIENT_OPTIONS, connect });
    const closing = new AbortController();
    const connection: Connection = {
      pool,
      dispatcher: dial.proxy && isForwarded(dial) ? forwarding(client, dial.proxy) : client,
      proxied: dial.proxy !== undefined,
      createdAt: performance.now(),
      signal: closing.signal,
      abort: () => {
        client.destroy(() => {});
        closing.abort();
      },
    };
    return connection;
  }

  /** Makes a socket the connection's wire, and counts it in its origin's pool while it is open. */
  private watch(connection: Connection, socket: Socket, connectMs: number): void {
    const pool = this.pools.get(connection.pool) ?? new Pool();
    this.pools.set(connection.pool, pool);
    pool.opened(connectMs);
    socket.once('close', () => pool.closed(connection));
    connection.wire = new Wire(socket);
  }
}

/** Addresses each request to a proxy. A 407 is then the proxy's refusal, and no answer of the target. */
function forwarding(client: Client, proxy: ProxyServer): Connection['dispatcher'] {
  return {
    dispatch({ origin, path, headers, ...request }, handler) {
      const onResponseStart = handler.onResponseStart?.bind(handler);
      handler.onResponseStart = (controller, statusCode, ...head) => {
        if (statusCode === 407) controller.abort(blamingProxy(proxy, proxyRefusal(statusCode)));
        else onResponseStart?.(controller, statusCode, ...head);
      };
      const all = [...(headers as string[]), ...proxyHeaders(proxy)];
      return client.dispatch({ ...request, path: `${origin}${path}`, headers: all }, handler);
    },
  };
}
