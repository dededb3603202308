// HTTP on bare sockets, because node:http would take a large share of the cores from what is being measured.
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { createServer as createTlsServer } from 'node:tls';
import { onCleanup } from '../test/support/cleanup.ts';
import type { Certificate } from '../test/support/egress.ts';
import { KEY } from '../test/support/service.ts';

/** Only this much of a body is kept, which is enough for any answer that is read. */
const KEPT_BYTES = 4096;
const OK = 'HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: 11\r\n\r\n{"ok":true}';

export interface Post {
  path: string;
  body: string;
}

/** One message at a time, each with a Content-Length. */
function onMessages(socket: Socket, handle: (head: string, body: string) => void): void {
  let start = '';
  let headEnd = -1;
  let missing = 0;
  socket.setNoDelay(true).on('error', () => {});
  socket.on('data', (chunk) => {
    if (headEnd < 0 || start.length < KEPT_BYTES) start += chunk.toString('latin1', 0, KEPT_BYTES);
    missing -= chunk.length;
    if (headEnd < 0) {
      headEnd = start.indexOf('\r\n\r\n');
      if (headEnd < 0) return;
      missing += headEnd + 4 + Number(/content-length: (\d+)/i.exec(start)?.[1] ?? 0);
    }
    if (missing > 0) return;
    const [head, body] = [start.slice(0, headEnd), start.slice(headEnd + 4)];
    [start, headEnd, missing] = ['', -1, 0];
    handle(head, body);
  });
}

/** A server that answers 200 to every path for which `onRequest` does not return "hang". Resolves with its origin. */
export async function startSink(
  onRequest: (path: string) => 'hang' | undefined,
  certificate?: Certificate,
): Promise<string> {
  const sockets = new Set<Socket>();
  const serve = (socket: Socket): void => {
    sockets.add(socket.on('close', () => sockets.delete(socket)));
    onMessages(socket, (head) => {
      const from = head.indexOf(' ') + 1;
      if (onRequest(head.slice(from, head.indexOf(' ', from))) !== 'hang') socket.write(OK);
    });
  };
  const server = certificate ? createTlsServer(certificate, serve) : createServer(serve);
  await once(server.listen({ host: '127.0.0.1', port: 0, backlog: 4096 }), 'listening');
  onCleanup(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return `${certificate ? 'https' : 'http'}://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export interface Sender {
  /** Resolves with the start of the answer's body, and rejects unless it is a 2xx. */
  post(request: Post): Promise<string>;
  end(): void;
}

export function openSender(port: number): Sender {
  const socket = connect(port, '127.0.0.1');
  let settle: (head: string, body: string) => void = () => {};
  onMessages(socket, (head, body) => settle(head, body));
  socket.on('close', () => settle('The connection closed', ''));
  return {
    post: ({ path, body }) =>
      new Promise((resolve, reject) => {
        settle = (head, answer) =>
          head.startsWith('HTTP/1.1 20') ? resolve(answer) : reject(new Error(`${head} ${answer}`));
        const headers = `host: 127.0.0.1\r\nauthorization: Bearer ${KEY}\r\ncontent-type: application/json`;
        socket.write(`POST ${path} HTTP/1.1\r\n${headers}\r\ncontent-length: ${body.length}\r\n\r\n${body}`, 'latin1');
      }),
    end: () => socket.end(),
  };
}

/** Sends `count` requests over `width` connections, each of which waits for its answer. */
export async function flood(
  port: number,
  count: number,
  width: number,
  make: (index: number) => Post,
): Promise<string[]> {
  const answers: string[] = [];
  let next = 0;
  const work = async (): Promise<void> => {
    const sender = openSender(port);
    for (let index = next++; index < count; index = next++) answers[index] = await sender.post(make(index));
    sender.end();
  };
  await Promise.all(Array.from({ length: width }, work));
  return answers;
}
