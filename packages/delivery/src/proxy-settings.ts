// Reads the proxy variables of the environment as curl does. docs/settings.md lists where we accept more than it.

import { isIP } from 'node:net';
import { unescape as percentDecode } from 'node:querystring';
import { domainToASCII } from 'node:url';
import { StartupError } from '@holdline/core';
import { bare, inRange, parseRange } from './guard.ts';

const DEFAULT_PORTS = { http: 1080, https: 443, socks4: 1080, socks4a: 1080, socks5: 1080, socks5h: 1080 };

export interface ProxyServer {
  /** The variable that names it. Messages give this and not the URL, which may hold a password. */
  variable: string;
  scheme: keyof typeof DEFAULT_PORTS;
  /** An IPv6 address has no brackets. */
  hostname: string;
  port: number;
  credentials?: { username: string; password: string };
}

/** The proxy for an origin, or undefined if it is called directly. */
export type ProxyFor = (origin: URL) => ProxyServer | undefined;

/** Throws a StartupError that names the variable if a proxy cannot be used. */
export function readProxies(env: NodeJS.ProcessEnv): ProxyFor {
  const [http, https] = ['http_proxy', 'https_proxy'].map((name) => {
    const found = firstSet(env, name) ?? firstSet(env, 'all_proxy');
    return found && parseProxy(found.variable, found.value);
  });
  const exceptions = (firstSet(env, 'no_proxy')?.value.split(/[\s,]+/) ?? []).filter(Boolean).map(parseException);
  return (origin) => {
    const proxy = origin.protocol === 'https:' ? https : http;
    return proxy && !exceptions.some((matches) => matches(bare(origin.hostname), portOf(origin))) ? proxy : undefined;
  };
}

export function portOf({ port, protocol }: URL): number {
  return Number(port || (protocol === 'https:' ? 443 : 80));
}

/** A URL's host name as a socket takes it. */
export function withoutBrackets(hostname: string): string {
  return hostname.replace(/^\[|\]$/g, '');
}

/** Lower case comes first, and an empty variable is not set. */
function firstSet(env: NodeJS.ProcessEnv, name: string): { variable: string; value: string } | undefined {
  return [name, name.toUpperCase()]
    .map((variable) => ({ variable, value: env[variable]?.trim() ?? '' }))
    .find(({ value }) => value);
}

function parseProxy(variable: string, value: string): ProxyServer {
  const [, written = 'http', rest] = /^(?:([a-z][a-z\d+.-]*):\/\/)?(.*)$/is.exec(value) ?? [];
  const scheme = written.toLowerCase().replace(/^socks$/, 'socks5') as ProxyServer['scheme'];
  if (!Object.hasOwn(DEFAULT_PORTS, scheme)) {
    throw new StartupError(`${variable} has a scheme that is not one of ${Object.keys(DEFAULT_PORTS).join(', ')}.`);
  }
  // Parsed under a scheme that has no default port, since URL would drop the :80 of http://proxy:80.
  const url = URL.parse(`proxy://${rest}`);
  const hostname = withoutBrackets(URL.parse(`http://${url?.hostname}`)?.hostname ?? '');
  if (!url || !/^[\w.:-]+$/.test(hostname) || url.port === '0' || !/^\/?$/.test(url.pathname + url.search + url.hash)) {
    throw new StartupError(
      `${variable} cannot be read. Set it to a URL such as http://proxy.internal:3128, with no quotes or path, and with any password percent-encoded.`,
    );
  }
  const [username, password] = [percentDecode(url.username), percentDecode(url.password)];
  if (scheme.startsWith('socks5') && [username, password].some((text) => Buffer.byteLength(text) > 255)) {
    throw new StartupError(`${variable} has a user name or password of over 255 bytes, which SOCKS5 cannot carry.`);
  }
  const credentials = username || password ? { username, password } : undefined;
  return { variable, scheme, hostname, port: Number(url.port || DEFAULT_PORTS[scheme]), credentials };
}

/** One entry of NO_PROXY. Other programs read that variable too, so an entry in their syntax just matches nothing. */
function parseException(entry: string): (hostname: string, port: number) => boolean {
  const [, host = entry, onlyPort] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  const matches = hostMatcher(host);
  return (hostname, port) => (!onlyPort || port === Number(onlyPort)) && matches(hostname);
}

/** An address or range matches only a host that is written as an address, and a domain only a name. */
function hostMatcher(host: string): (hostname: string) => boolean {
  if (host === '*') return () => true;
  const range = parseRange(host);
  if (range) return (hostname) => isIP(hostname) !== 0 && inRange(hostname, range);
  const domain = host.includes('/') ? '' : domainToASCII(bare(host).replace(/^\*?\./, ''));
  return (hostname) => domain !== '' && !isIP(hostname) && `.${hostname}`.endsWith(`.${domain}`);
}
