// Targets as they really behave.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { connect } from 'node:net';
import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { causeOf } from '@holdline/protocol';
import { expect, test } from '@jest/globals';
import { onCleanup } from '../support/cleanup.ts';
import { privateCertificate } from '../support/egress.ts';
import { startRedis } from '../support/redis.ts';
import { startService } from '../support/service.ts';
import { endless, reply, target, targetOn } from '../support/target.ts';
import { times, until } from '../support/wait.ts';
import { sharedService } from './shared-service.ts';

const app = sharedService();
const callOnce = async (step, fields) => app.run({ targetUrl: (await target(step)).url, maxRetries: 0, ...fields });

async function serve(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onCleanup(() => server.close().closeAllConnections());
  return server.address().port;
}

/** Answers after a 100 Continue that nobody asked for. */
const continuing = (body) => (_request, response) => {
  response.writeContinue();
  response.end(body);
};

/** An HTTPS server whose certificate is its own CA. */
async function privateHttps() {
  const { cert, key, caFile } = await privateCertificate();
  const port = await serve(createTlsServer({ cert, key }, continuing('secure')));
  return { url: `https://127.0.0.1:${port}/`, port, caFile };
}

test.each([
  ['gzip', gzipSync('café'), { 'content-encoding': 'gzip' }, { body: 'café' }],
  ['deflate', deflateSync('café'), { 'content-encoding': 'deflate' }, { body: 'café' }],
  ['Brotli', brotliCompressSync('café'), { 'content-encoding': 'br' }, { body: 'café' }],
  ['Latin-1', Buffer.from('café', 'latin1'), { 'content-type': 'text/plain; charset=ISO-8859-1' }, { body: 'café' }],
  ['windows-1252', Buffer.from([0x80]), { 'content-type': 'text/plain; charset="windows-1252"' }, { body: '€' }],
  ['an unknown charset', Buffer.from('café'), { 'content-type': 'text/plain; charset=none' }, { body: 'café' }],
  [
    'binary',
    Buffer.from([0x89, 0x50, 0, 0xff]),
    { 'content-type': 'image/png' },
    { body: 'iVAA/w==', bodyEncoding: 'base64' },
  ],
  ['empty', '', {}, { body: '' }],
  ['empty, labelled gzip', '', { 'content-encoding': 'gzip' }, { body: '' }],
])('an answer that is %s', async (_name, bytes, headers, expected) => {
  const { status, result } = await callOnce(reply(200, bytes, headers));
  expect([status, result.body, result.bodyEncoding]).toEqual(['completed', expected.body, expected.bodyEncoding]);
});

test('a body that trickles is a timeout', async () => {
  const trickle = (response) => {
    const tick = setInterval(() => response.write('x'), 50);
    response.on('close', () => clearInterval(tick));
  };
  expect(await callOnce(trickle, { timeout: 0.5 })).toMatchObject({
    status: 'failed',
    attempts: [{ outcome: 'timeout' }],
  });
});

test('a body that stops half way is no answer', async () => {
  const half = (response) => response.writeHead(200, { 'content-length': 100 }).write('half', () => response.destroy());
  expect(await callOnce(half)).toMatchObject({
    status: 'failed',
    outcomeUnknown: true,
    attempts: [{ outcome: 'network_error', statusCode: null }],
  });
});

test('a 2xx that cannot be unpacked fails at once, and is known to have been answered', async () => {
  const task = await callOnce(reply(201, 'plain', { 'content-encoding': 'gzip' }), { maxRetries: 3 });
  expect(task).toMatchObject({
    status: 'failed',
    error: expect.stringMatching(/answered 201.*cannot be unpacked/),
    outcomeUnknown: false,
    attempts: [{ outcome: 'http_error', statusCode: 201 }],
    result: { body: 'plain' },
  });
  expect(causeOf(task)).toEqual({ name: 'Answered 2xx, but too long or unreadable', transient: false });
});

test('a body that never ends, or unpacks to 100 MB, is cut at maxResponseBytes', async () => {
  for (const step of [endless, reply(200, gzipSync(Buffer.alloc(100e6, 'x')), { 'content-encoding': 'gzip' })]) {
    const { status, result } = await callOnce(step, { maxResponseBytes: 2 ** 20 });
    expect([status, result.truncated, result.body === 'x'.repeat(2 ** 20)]).toEqual(['completed', true, true]);
  }
});

test('by default a result is whole, up to 16 MiB', async () => {
  const { status, maxResponseBytes, result } = await callOnce(reply(200, 'x'.repeat(2 ** 24)));
  expect([status, maxResponseBytes, result.body.length, result.truncated]).toEqual([
    'completed',
    null,
    2 ** 24,
    undefined,
  ]);
});

test.each([
  ['is a byte too long', (response) => response.end(Buffer.alloc(2 ** 24 + 1, 'x'))],
  ['never ends', endless],
  ['unpacks to 17 MB', reply(200, gzipSync(Buffer.alloc(17e6, 'x')), { 'content-encoding': 'gzip' })],
])('by default a 2xx that %s fails at once', async (_name, step) => {
  const task = await callOnce(step, { maxRetries: 3 });
  expect(task).toMatchObject({
    status: 'failed',
    error: expect.stringMatching(/answered 200.*maxResponseBytes/),
    outcomeUnknown: false,
    attempts: [{ statusCode: 200 }],
  });
  expect([task.result.truncated, task.result.body.length, causeOf(task).transient]).toEqual([true, 65_536, false]);
});

test('a 5xx that is too long is still retried', async () => {
  const work = await target((response) => endless(response.writeHead(503)), reply(200));
  const { attempts } = await app.run({ targetUrl: work.url, retryDelay: 0 });
  expect(attempts.map(({ statusCode }) => statusCode)).toEqual([503, 200]);
});

test('a cut in the middle of a character leaves text, and an exact fit is not cut', async () => {
  expect((await callOnce(reply(200, 'aé'), { maxResponseBytes: 2 })).result).toMatchObject({
    body: 'a',
    truncated: true,
  });
  expect((await callOnce(reply(200, 'aé'), { maxResponseBytes: 3 })).result.truncated).toBeUndefined();
});

test('early hints are not the answer', async () => {
  const hinting = (response) => response.writeEarlyHints({ link: '</a.css>; rel=preload' }, () => response.end('done'));
  expect((await callOnce(hinting)).result).toMatchObject({ statusCode: 200, body: 'done' });
});

test('a connection is reused; one closed while idle costs nothing, and one closed as it is reused costs a retry', async () => {
  const work = await target(reply(200), reply(200), reply(200), (response) => response.destroy(), reply(200));
  let connections = 0;
  work.server.on('connection', () => connections++);
  const attempts = async () =>
    (await app.run({ targetUrl: work.url, retryDelay: 0 })).attempts.map(({ outcome }) => outcome);
  expect([await attempts(), await attempts(), connections]).toEqual([['success'], ['success'], 1]);
  work.server.closeIdleConnections();
  expect([await attempts(), await attempts()]).toEqual([['success'], ['network_error', 'success']]);
});

test('a last attempt does not use a connection that the server may be closing', async () => {
  // This server closes each connection at the worst moment: just as the next request comes.
  const used = new WeakSet();
  const work = await target((response) => {
    if (used.has(response.socket)) return response.destroy();
    used.add(response.socket);
    response.end();
  });
  const send = async () => (await app.run({ targetUrl: work.url, preset: 'sms' })).status;
  expect([await send(), await send(), work.calls.length]).toEqual(['completed', 'completed', 2]);
});

test('a private CA must be named in NODE_EXTRA_CA_CERTS', async () => {
  const { url, port, caFile } = await privateHttps();
  const refused = await app.run({ targetUrl: url, maxRetries: 0 });
  expect(refused).toMatchObject({ error: expect.stringContaining('NODE_EXTRA_CA_CERTS'), outcomeUnknown: false });

  const trusting = await startService(await startRedis(), { env: { NODE_EXTRA_CA_CERTS: caFile } });
  expect((await trusting.run({ targetUrl: url })).result.body).toBe('secure');
  expect((await trusting.run({ targetUrl: `https://localhost:${port}/`, maxRetries: 0 })).error).toMatch(
    /does not match/,
  );
});

test('a new connection resumes the TLS session, but never under another name', async () => {
  const { cert, key, caFile } = await privateCertificate();
  const tellReuse = ({ socket }, response) =>
    response.setHeader('connection', 'close').end(`${socket.isSessionReused()}`);
  const port = await serve(createTlsServer({ cert, key }, tellReuse));
  const trusting = await startService(await startRedis(), { env: { NODE_EXTRA_CA_CERTS: caFile } });
  const call = (host) => trusting.run({ targetUrl: `https://${host}:${port}/`, maxRetries: 0 });
  expect([(await call('127.0.0.1')).result.body, (await call('127.0.0.1')).result.body]).toEqual(['false', 'true']);
  expect((await call('localhost')).error).toMatch(/does not match/);
});

test('quick answers over TLS leave their connections to be used again', async () => {
  const { cert, key, caFile } = await privateCertificate();
  const sockets = [];
  const port = await serve(
    createTlsServer({ cert, key }, ({ socket }, response) => response.end(`${sockets.push(socket)}`)),
  );
  const env = { NODE_EXTRA_CA_CERTS: caFile, HOLDLINE_ROUTE_CONCURRENCY: '32' };
  const trusting = await startService(await startRedis(), { env });
  await trusting.api('POST', '/v1/tasks/batch', {
    tasks: times(1000, () => ({ targetUrl: `https://127.0.0.1:${port}/` })),
  });
  await until('the calls', () => sockets.length === 1000);
  expect(new Set(sockets).size).toBeLessThanOrEqual(2 * 32);
});

test('a name is judged by the addresses that it resolves to, unless the name itself is allowed', async () => {
  const work = await target();
  const run = async (allowed) => {
    const service = await startService(await startRedis(), { env: { HOLDLINE_ALLOW_TARGETS: allowed } });
    return (await service.run({ targetUrl: `http://localhost:${work.port}/` })).attempts.map(({ outcome }) => outcome);
  };
  expect([await run(''), work.calls.length]).toEqual([['blocked'], 0]);
  expect(await run('localhost')).toEqual(['success']);
});

test('an egress proxy carries calls and webhooks, and the guard judges the target, not the proxy', async () => {
  const [secure, direct, proxy] = [
    await privateHttps(),
    await target(),
    await targetOn('127.0.0.2', (response, call) => continuing('proxied')(call, response)),
  ];
  const tunnels = [];
  proxy.server.on('connect', ({ url }, socket) => {
    tunnels.push(url);
    const onward = connect(secure.port, '127.0.0.1', () => socket.write('HTTP/1.1 200 OK\r\n\r\n'));
    for (const each of [socket, onward]) onCleanup(() => each.on('error', () => {}).destroy());
    socket.pipe(onward).pipe(socket);
  });
  const uri = `http://ann:pw@127.0.0.2:${proxy.port}`;
  const env = {
    HTTP_PROXY: uri,
    HTTPS_PROXY: uri,
    NO_PROXY: `127.0.0.1:${direct.port}`,
    NODE_EXTRA_CA_CERTS: secure.caFile,
  };
  const service = await startService(await startRedis(), { env });
  const plain = `http://127.0.0.1:${await serve(createServer())}/work`;

  expect((await service.run({ targetUrl: plain, onCompleteUrl: plain })).result.body).toBe('proxied');
  expect((await proxy.called(2)).map(({ path, headers }) => [path, headers['proxy-authorization']])).toEqual(
    Array(2).fill([plain, `Basic ${btoa('ann:pw')}`]),
  );
  expect([(await service.run({ targetUrl: secure.url })).result.body, tunnels]).toEqual([
    'secure',
    [`127.0.0.1:${secure.port}`],
  ]);
  expect([(await service.run({ targetUrl: direct.url })).status, direct.calls.length]).toEqual(['completed', 1]);

  const guarded = await startService(await startRedis(), { env: { ...env, HOLDLINE_ALLOW_TARGETS: '' } });
  const blocked = await guarded.run({ targetUrl: `http://localhost:${direct.port}/` });
  expect([blocked.attempts[0].outcome, proxy.calls.length]).toEqual(['blocked', 2]);
});
