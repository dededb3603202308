// Opens the socket of a connection: straight to the target or through a proxy, and with TLS if the target has it.
// Nothing here has a timeout, since only the task's own may end an attempt.

import type { LookupAddress } from 'node:dns';
import { once } from 'node:events';
import { connect, isIP, type LookupFunction, type Socket } from 'node:net';
import { connect as connectTls, createSecureContext, type SecureContext } from 'node:tls';
import { openFiles, type Waiter } from './open-files.ts';
import { type ProxyServer, portOf, withoutBrackets } from './proxy-settings.ts';
import type { Resolver } from './resolver.ts';
import { resuming } from './tls-sessions.ts';
import { type Endpoint, httpTunnel, socksTunnel } from './tunnels.ts';

const SOCKET_OPTIONS = {
  noDelay: true,
  keepAlive: true,
  keepAliveInitialDelay: 60_000,
  highWaterMark: 64 * 1024,
  /** Node's 250 ms gives up on a working address that is merely far away. */
  autoSelectFamilyAttemptTimeout: 2000,
};

/** Node would make one for every connection, which costs a good part of a handshake. */
let defaultContext: SecureContext | undefined;

/** All that decides how a socket is opened. */
export interface Dial {
  origin: URL;
  proxy?: ProxyServer;
  /** Holds a client certificate. */
  secureContext?: SecureContext;
}

/** Whether requests are handed to the proxy one by one, rather than sent through a tunnel. */
export function isForwarded({ origin, proxy }: Dial): boolean {
  return origin.protocol === 'http:' && (proxy?.scheme === 'http' || proxy?.scheme === 'https');
}

/** Says that it was the proxy that failed, and not the target. */
export function blamingProxy({ variable }: ProxyServer, { message, code }: NodeJS.ErrnoException): Error {
  return Object.assign(new Error(`the proxy in ${variable} failed: ${message || code}`), { code });
}

export class Dialer {
  constructor(private readonly resolver: Resolver) {}

  /** `waiter.signal` closes the socket, at whatever stage it is. */
  async open(dial: Dial, waiter: Waiter): Promise<Socket> {
    const { origin, proxy, secureContext } = dial;
    const target = { hostname: withoutBrackets(origin.hostname), port: portOf(origin) };
    const socket = proxy
      ? await this.throughProxy(proxy, isForwarded(dial) ? undefined : target, waiter)
      : await connectTo(target, await this.resolver.allowedAddresses(target.hostname, waiter), waiter);
    return origin.protocol === 'https:' ? secure(socket, target, waiter, secureContext) : socket;
  }

  /** A socket to the proxy, which is a tunnel to `target` if one is given. */
  private async throughProxy(proxy: ProxyServer, target: Endpoint | undefined, waiter: Waiter): Promise<Socket> {
    const end = target && (await this.asNamedTo(proxy, target, waiter));
    try {
      const plain = await connectTo(proxy, await this.resolver.allAddresses(proxy.hostname, waiter), waiter);
      const socket = proxy.scheme === 'https' ? await secure(plain, proxy, waiter) : plain;
      if (end) await (proxy.scheme.startsWith('socks') ? socksTunnel : httpTunnel)(socket, proxy, end);
      return socket;
    } catch (error) {
      throw blamingProxy(proxy, error as Error);
    }
  }

  /** A `socks4` or `socks5` proxy is given the target's address, IPv4 if it has one. The others are given its name. */
  private async asNamedTo({ scheme }: ProxyServer, target: Endpoint, waiter: Waiter): Promise<Endpoint> {
    if (scheme !== 'socks4' && scheme !== 'socks5') return target;
    const addresses = await this.resolver.allowedAddresses(target.hostname, waiter);
    const { address } = addresses.find(({ family }) => family === 4) ?? (addresses[0] as LookupAddress);
    return { hostname: address, port: target.port };
  }
}

function connectTo({ hostname, port }: Endpoint, addresses: LookupAddress[], waiter: Waiter): Promise<Socket> {
  const options = { ...SOCKET_OPTIONS, host: hostname, port, lookup: answering(addresses) };
  return openFiles.despiteShortage(async () => {
    const release = await openFiles.take(waiter);
    return ready(connect(options).once('close', release), 'connect', waiter);
  }, waiter);
}

/** A socket's `lookup` option that gives it these addresses. It answers later, as Node expects of a lookup. */
function answering(addresses: LookupAddress[]): LookupFunction {
  const [{ address, family }] = addresses as [LookupAddress];
  return (_hostname, { all }, callback) =>
    setImmediate(() => (all ? callback(null, addresses) : callback(null, address, family)));
}

function secure(socket: Socket, { hostname, port }: Endpoint, waiter: Waiter, own?: SecureContext): Promise<Socket> {
  defaultContext ??= createSecureContext();
  const secureContext = own ?? defaultContext;
  const servername = isIP(hostname) ? undefined : hostname;
  const options = { socket, host: hostname, servername, secureContext, ALPNProtocols: ['http/1.1'] };
  const secured = resuming(secureContext, `${hostname} ${port}`, (session) => connectTls({ ...options, session }));
  return ready(secured, 'secureConnect', waiter);
}

async function ready(socket: Socket, event: string, { signal }: Waiter): Promise<Socket> {
  // A socket's own `signal` option leaves a listener behind for every try that fails.
  const close = (): unknown => socket.destroy(signal?.reason);
  signal?.addEventListener('abort', close);
  socket.once('close', () => signal?.removeEventListener('abort', close));
  if (signal?.aborted) close();
  // An error may come between two stages, when neither is listening.
  await once(
    socket.on('error', () => {}),
    event,
  );
  return socket;
}
