// The last TLS session with each server, which spares the next connection most of its handshake.
import type { SecureContext, TLSSocket } from 'node:tls';

const MOST_SERVERS = 1000;
const MOST_BYTES = 16 * 1024;

/** By context, so that a session that one client certificate opened never serves another. */
const sessions = new WeakMap<SecureContext, Map<string, Buffer>>();

/** `server` must hold the host name: a resumed session is not checked against it again. */
export function resuming(
  context: SecureContext,
  server: string,
  connect: (session: Buffer | undefined) => TLSSocket,
): TLSSocket {
  const known = sessions.getOrInsertComputed(context, () => new Map());
  const socket = connect(known.get(server));
  // Only a failed handshake counts against a session: undici closes every socket with an error.
  const forget = (): boolean => known.delete(server);
  socket.once('error', forget).once('secureConnect', () => socket.off('error', forget));
  return socket.on('session', (session) => {
    forget();
    if (session.length <= MOST_BYTES) known.set(server, session);
    if (known.size > MOST_SERVERS) known.delete(known.keys().next().value as string);
  });
}
