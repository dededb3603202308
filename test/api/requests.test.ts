import { once } from 'node:events';
import { connect } from 'node:net';
import { gzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { KEY } from '../support/service.ts';
import { target } from '../support/target.ts';
import { times } from '../support/wait.ts';
import { sharedService } from './shared-service.ts';

// The cap shows that large and deep input is refused before it takes memory.
const app = sharedService({ NODE_OPTIONS: '--max-old-space-size=160' });
const NOWHERE = 'http://127.0.0.1:9/';
const later = { targetUrl: NOWHERE, delay: 3600 };
const rule = { statusPath: 'state', doneValues: ['done'] };
const stored = async () => (await app.api('GET', '/v1/tasks')).json.pagination.total;

test('a task starts with the defaults, and null for what has no value yet', async () => {
  const { task } = await app.create({ targetUrl: (await target()).url });
  expect(task).toMatchObject({
    status: 'pending',
    method: 'POST',
    timeout: 30,
    maxRetries: 3,
    retryBackoff: 'exponential',
    retryDelay: 1,
    retryCount: 0,
    attempts: [],
    ...Object.fromEntries(
      ['result', 'response', 'error', 'webhook', 'metadata', 'startedAt', 'completedAt'].map((name) => [name, null]),
    ),
  });
});

test('values are read as people write them', async () => {
  const body = `\ufeff{"targetUrl":" ${NOWHERE} ","method":"put","timeout":"2.5","retryBackoff":"Linear","waitForSignal":"TRUE",
    "queue":42,"onCompleteUrl":null,"headers":{"Content-Length":3,"accept":"a/b","X-Gone":null},"retryOn":["429"],"delay":"60"}\r\n`;
  const { task } = await app.create(body, {
    'content-type': 'application/x-www-form-urlencoded',
    authorization: null,
    'x-api-key': KEY,
  });
  expect(task).toMatchObject({
    targetUrl: NOWHERE,
    method: 'PUT',
    timeout: 2.5,
    retryBackoff: 'linear',
    waitForSignal: true,
    queue: '42',
    retryOn: [429],
  });
  expect(task.headers).toEqual({ accept: 'a/b' });
});

test('an empty cell, or the empty map of PHP, is as if left out', async () => {
  const pollConfig = { ...rule, urlTemplate: NOWHERE };
  const empties = {
    headers: [],
    metadata: [],
    callbackConfig: [],
    timeout: '',
    queue: '',
    onCompleteUrl: '',
    body: '',
  };
  const plain = { ...later, payload: { n: 1 }, pollConfig };
  const key = { 'idempotency-key': 'empties' };
  const { task } = await app.create({ ...plain, ...empties, pollConfig: { ...pollConfig, interval: '' } }, key);
  expect(task).toMatchObject({
    metadata: null,
    timeout: 30,
    queue: null,
    payload: { n: 1 },
    pollConfig: { interval: 5 },
  });
  expect((await app.api('POST', '/v1/tasks', plain, key)).json).toMatchObject({
    repeated: true,
    task: { id: task.id },
  });

  await app.api('POST', `/v1/tasks/${task.id}/cancel`);
  const retried = await app.api('POST', `/v1/tasks/${task.id}/retry`, { headers: [], fresh: '', delay: '' });
  const queue = await app.api('PUT', '/v1/queues/empties', { rateLimit: [], concurrency: '' });
  expect([retried.status, queue.status]).toEqual([201, 200]);
});

test.each([
  [{ payload: '' }, { payload: '' }],
  [{ payload: [] }, { payload: [] }],
  [{ body: '' }, { body: '' }],
  [{ payload: [], body: 'a=1' }, { body: 'a=1' }],
  [{ payload: '', body: '' }, { payload: null }],
  [{ preset: 'payment', retryOn: [] }, { retryOn: [] }],
])('an empty value that can mean something is kept: %j gives %j', async (fields, expected) => {
  expect((await app.create({ ...later, ...fields })).task).toMatchObject(expected);
});

test('a body may be compressed, or in the charset that it names', async () => {
  const text = JSON.stringify({ ...later, payload: 'café' });
  const sent = [
    [gzipSync(text), { 'content-encoding': 'gzip' }],
    [Buffer.from(text, 'latin1'), { 'content-type': 'application/json; charset=ISO-8859-1' }],
    [Buffer.from(`\ufeff${text}`, 'utf16le'), { 'content-type': 'application/json; charset=utf-16' }],
  ];
  for (const [bytes, headers] of sent) expect((await app.create(bytes, headers)).task.payload).toBe('café');
  expect((await app.api('POST', '/v1/tasks', Buffer.from(text, 'latin1'))).json.error).toMatch(/not UTF-8/);
});

test.each(['T10:00:00+02:00', ' 10:00:00+02', 'T10:00+0200', 't08:00:00.000000z', ' 08:00:00 UTC'])(
  'delayUntil may end in "%s"',
  async (clock) => {
    const day = new Date(Date.now() + 3 * 86_400_000).toISOString().slice(0, 10);
    expect((await app.create({ targetUrl: NOWHERE, delayUntil: day + clock })).task.nextAttemptAt).toBe(
      `${day}T08:00:00.000Z`,
    );
  },
);

test.each([
  [{ preset: 'payment' }, { timeout: 30, retryOn: [409], waitForSignal: false }],
  [
    { preset: 'Payment-3DS', maxRetries: 1 },
    { timeout: 10, maxRetries: 1, maxWaitTime: 3600, retryOn: [409] },
  ],
  [
    { preset: 'identity', maxWaitTime: 5 },
    { waitForSignal: true, maxWaitTime: 5 },
  ],
  [
    { preset: 'file-large', waitForSignal: false },
    { timeout: 15, maxWaitTime: null },
  ],
  [
    { preset: 'sms', queue: 'q' },
    { timeout: 10, maxRetries: 0 },
  ],
  [{ queue: 'q' }, { timeout: 120 }],
])('%j gives %j', async (fields, expected) => {
  expect((await app.create({ ...later, ...fields })).task).toMatchObject(expected);
});

test.each([
  [{ targetUrl: undefined }, /targetUrl is required/],
  [{ targetUrl: 'example.com/work' }, /targetUrl must be an http or https URL/],
  [{ maxRetry: 2 }, /"maxRetry"; did you mean "maxRetries"/],
  [{ webhook_url: NOWHERE }, /did you mean "onCompleteUrl"/],
  [{ timeout: 30_000 }, /timeout must be in seconds.*not 30000/],
  [{ timeout: [] }, /timeout/],
  [{ targetUrl: '' }, /targetUrl must be/],
  [{ tiemout: '' }, /did you mean "timeout"/],
  [{ maxRetries: 1.5 }, /maxRetries must be a whole number from 0 to 50/],
  [{ method: 'FETCH' }, /method must be one of GET, POST/],
  [{ maxWaitTime: 60 }, /waitForSignal/],
  [{ delayUntil: '2031-01-01T10:00:00' }, /delayUntil.*zone/],
  [{ delayUntil: '2031-02-30T10:00:00Z' }, /delayUntil/],
  [{ delayUntil: '2999-01-01T10:00:00Z' }, /a year/],
  [{ delay: 1, delayUntil: '2020-01-01T10:00:00Z' }, /not both/],
  [{ payload: 1, body: '1' }, /not both/],
  [{ body: { a: 1 } }, /payload/],
  [{ payload: {}, headers: { 'Content-Type': 'application/x-www-form-urlencoded' } }, /send it as body/],
  [{ headers: { a: 'x\r\nb: y' } }, /headers\.a has a line break/],
  [{ headers: { 'a b': 'x' } }, /header name/],
  [{ headers: { Host: 'x' } }, /targetUrl/],
  [{ metadata: [1] }, /metadata must be a JSON object/],
  [{ queue: 'q'.repeat(201) }, /queue must be text of 1 to 200/],
  [{ pollConfig: { ...rule, urlTemplate: `${NOWHERE}{id}` } }, /pollConfig\.urlTemplate has \{id\}/],
  [{ pollConfig: { ...rule, urlTemplate: NOWHERE, intervall: 1 } }, /did you mean "interval"/],
  [{ pollConfig: { ...rule, urlTemplate: NOWHERE }, waitForSignal: true }, /polls or waits/],
  [{ callbackConfig: { ...rule, statusPath: '$.items[0]' } }, /dotted path/],
  [{ callbackConfig: { ...rule, failValues: ['done'] } }, /both doneValues and failValues/],
  [{ callbackConfig: { urlField: 'hook' } }, /unless the task has pollConfig/],
  [{ callbackConfig: { ...rule, urlField: 'hook' }, method: 'GET' }, /urlParam/],
  [{ responseConfig: { statusPath: 'ok' } }, /needs failValues/],
  [{ responseConfig: { failValues: [false] } }, /needs statusPath/],
  [{ pollConfig: { urlTemplate: NOWHERE, failPath: 'error' } }, /doneValues, or doneStatusCodes/],
  [{ pollConfig: { ...rule, urlTemplate: NOWHERE, doneStatusCodes: [200] } }, /not both/],
  [{ pollConfig: { ...rule, urlTemplate: `${NOWHERE}{pollResult.body.id}` } }, /only resultUrlTemplate/],
  [{ pollConfig: { ...rule, urlTemplate: NOWHERE }, maxWaitTime: 5 }, /maxDuration/],
  [{ callbackConfig: { ...rule, urlField: 'hook' }, payload: [1] }, /JSON object/],
])('%j is a 400 that says why, and stores nothing', async (fields, message) => {
  const before = await stored();
  const answer = await app.api('POST', '/v1/tasks', { targetUrl: NOWHERE, ...fields });
  expect([answer.status, answer.json]).toEqual([
    400,
    { error: expect.stringMatching(message), code: 'invalid_request' },
  ]);
  expect(await stored()).toBe(before);
});

test.each([
  ['a task over 1 MiB', '', () => JSON.stringify({ ...later, payload: 'x'.repeat(2 ** 20) }), 413],
  ['a batch over 16 MiB', '/batch', () => `{"tasks":["${'x'.repeat(16 * 2 ** 20)}"]}`, 413],
  ['deep nesting', '', () => `{"payload":${'['.repeat(500_000)}${']'.repeat(500_000)}}`, 400],
  ['deep nesting in a batch', '/batch', () => `{"tasks":${'['.repeat(15_000_000)}}`, 400],
  ['millions of tasks', '/batch', () => `{"tasks":[${'{},'.repeat(5_000_000)}{}]}`, 400],
  ['a broken batch', '/batch', () => `{"tasks":[${JSON.stringify(later)},{"a":}]}`, 400],
])('%s is refused', async (_name, path, body, status) => {
  const before = await stored();
  expect((await app.api('POST', `/v1/tasks${path}`, body())).status).toBe(status);
  expect(await stored()).toBe(before);
});

test.each([
  ['callbackUrl', 'JSON', () => `{"state":"done","rows":[${'{},'.repeat(5_000_000)}{}]}`],
  ['callbackUrl', 'a form', () => `state=done&text=${'+'.repeat(15_000_000)}`],
  ['callbackUrl', 'XML', () => `<job state="done">${'&lt;'.repeat(3_900_000)}</job>`],
  ['signalUrl', 'JSON', () => `{"status":"completed","result":[${'{},'.repeat(5_000_000)}{}]}`],
])('the %s reads 15 MB of tiny pieces of %s within the cap', async (url, _format, body) => {
  const made = await app.create({ ...later, callbackConfig: rule });
  const { status, text } = await app.api('POST', new URL(made[url]).pathname, body());
  expect([status, text.slice(0, 100)]).toEqual([200, expect.stringContaining('"status":"completed"')]);
});

test('a compressed body is held to the same limit, and an endless one is refused before it ends', async () => {
  expect(
    (await app.api('POST', '/v1/tasks', gzipSync(Buffer.alloc(200e6)), { 'content-encoding': 'gzip' })).status,
  ).toBe(413);
  const socket = connect(app.port, '127.0.0.1');
  socket.write(`POST /v1/tasks HTTP/1.1\r\nhost: x\r\nx-api-key: ${KEY}\r\ntransfer-encoding: chunked\r\n\r\n`);
  socket.write(`200000\r\n${'x'.repeat(0x200000)}\r\n`);
  expect(String(await once(socket, 'data'))).toMatch(/^HTTP\/1.1 413/);
  socket.destroy();
});

test('a wrong path, method or query gets an error in the same form', async () => {
  const asked = [
    ['GET', '/v1/nothing', 404],
    ['GET', '/v1/tasks/meta', 404],
    ['GET', `/v1/tasks/${'z'.repeat(23)}`, 404],
    ['GET', '/v1/tasks/%E0%A4%A', 400],
    ['GET', '/v1/signals/token', 405],
    ['GET', '/v1/tasks?statuss=failed', 400],
    ['GET', '/v1/tasks?limit=101', 400],
    ['GET', '/v1/tasks?cursor=x', 400],
    ['POST', '/v1/tasks?wait=61', 400],
    ['GET', `/v1/tasks?queue=${'x'.repeat(20_000)}`, 431],
  ];
  for (const [method, path, status] of asked) {
    const { status: given, json } = await app.api(method, path);
    expect([path.slice(0, 40), given, Object.keys(json)]).toEqual([path.slice(0, 40), status, ['error', 'code']]);
  }
});

test('no value in any field causes a 500', async () => {
  const names = [...Object.keys((await app.create(later)).task), '__proto__', 'idempotencyKey', 'body'];
  const odd = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom('\ud800', '\0', 1e308, { __proto__: null, constructor: 1 }, rule),
  );
  const tasks = await fc.sample(
    fc.tuple(fc.constantFrom(...names.filter((name) => name !== 'targetUrl' && name !== 'onCompleteUrl')), odd),
    { seed: 1, numRuns: 3000 },
  );
  for (const some of times(3, (index) => tasks.slice(index * 1000, (index + 1) * 1000))) {
    const answer = await app.api('POST', '/v1/tasks/batch', {
      tasks: some.map(([name, value]) => ({ ...later, [name]: value })),
    });
    expect([answer.status, answer.json.results.length]).toEqual([200, 1000]);
  }
  expect(app.process.output()).not.toContain('"level":"error"');
});

test('a large payload is kept as it was written, and refused for a fault anywhere in it', async () => {
  const items = times(1000, (index) => `{"id":${index}9007199254740993,"name":"a\\tb"}`.replace(':0', ':1')).join();
  const create = (last) =>
    app.api('POST', '/v1/tasks', `{"payload":[${items},${last}],${JSON.stringify(later).slice(1)}`);
  expect((await create('"é"')).text).toContain(`"payload":[${items},"é"]`);
  for (const last of ['01', '"\t"', '"\\x"', '{"a"}', '']) expect((await create(last)).json.code).toBe('invalid_json');
});
