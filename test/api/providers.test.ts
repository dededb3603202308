import { createServer } from 'node:https';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { appendOnlyText } from '../support/append-only.ts';
import { listening, privateCertificate } from '../support/egress.ts';
import { request } from '../support/http.ts';
import { reply, replyJson, target } from '../support/target.ts';
import { times, until } from '../support/wait.ts';
import { sharedService } from './shared-service.ts';

const READ_KEY = 'read-key-0123456789';
const app = sharedService({ HOLDLINE_SHARDS: '3', HOLDLINE_READ_KEY: READ_KEY });
const put = (name, provider) => app.api('PUT', `/v1/providers/${name}`, provider);
const asReader = (path) => app.api('GET', path, undefined, { authorization: `Bearer ${READ_KEY}` });
const bearer = (token) => ({ type: 'headers', headers: { Authorization: `Bearer ${token}` } });
const redirectTo = (location) => reply(307, '', { location });

test('a provider is shown without its secrets, and keeps its eventsUrl', async () => {
  const auth = {
    type: 'OAuth2',
    tokenUrl: 'https://id.example.com/t?key=hushhush',
    clientId: 7,
    clientSecret: 'hushhush',
    params: { a: 'hushhush' },
  };
  const settings = {
    origins: 'HTTPS://API.example.com:443/',
    auth,
    defaults: { timeout: 5, onCompleteUrl: 'https://a:hushhush@example.com/', metadata: { client_secret: 'ours' } },
    events: { idPath: 'id', signature: { scheme: 'stripe', secret: 'hushhush' } },
  };
  const { provider } = (await put('shown.v1', settings)).json;
  expect(provider).toMatchObject({
    origins: ['https://api.example.com'],
    auth: { type: 'oauth2', clientId: '7' },
    defaults: { timeout: 5 },
  });
  expect((await put('shown.v1', { ...settings, auth: null })).json.provider).toMatchObject({
    auth: null,
    eventsUrl: provider.eventsUrl,
  });
  await put('shown.v1', settings);
  expect((await app.api('GET', '/v1/providers')).text + JSON.stringify(provider)).not.toContain('hushhush');
  for (const path of ['/v1/providers', '/v1/providers/shown.v1']) {
    expect((await asReader(path)).text).toMatch(/"eventsUrl":null.*"client_secret":"\[redacted\]"/);
  }
  expect((await put('shown.v1', { origins: provider.origins, auth: provider.auth })).json.error).toContain(
    'all secrets',
  );
});

test.each([
  [{ origins: ['https://api.example.com/v1'] }, 'no path'],
  [{ origins: ['https://*.example.com'] }, 'wildcard'],
  [{ origins: ['http://127.0.0.2'] }, 'origins: '],
  [{ auth: { type: 'basic' } }, 'auth.type must be one of headers, query, oauth2'],
  [{ auth: { type: 'oauth2', tokenUrl: 'https://a.example', clientId: 'a' } }, 'auth.clientSecret is required'],
  [
    { auth: { type: 'oauth2', tokenUrl: 'http://127.0.0.2/', clientId: 'a', clientSecret: 'hushhush' } },
    'auth.tokenUrl: ',
  ],
  [{ auth: { type: 'headers', headers: { a: 'hushhush\n' } } }, 'auth.headers.a has a line break'],
  [{ tls: { cert: '/etc/cert.pem', key: 'hushhush' } }, 'in PEM'],
  [{ defaults: { headers: { a: 'hushhush' } } }, 'Credentials go in auth'],
  [{ defaults: { timeot: 1 } }, 'did you mean "timeout"'],
  [{ defaults: { eventConfig: { idPath: 'id', statusPath: 's', doneValues: [1] } } }, 'defaults: eventConfig needs'],
  [{ events: { idPath: 'id', signature: { scheme: 'hmac-sha256', secret: 'hushhush' } } }, 'header is required'],
])('%j is refused', async (fields, cause) => {
  const { status, json } = await put('bad', { origins: ['https://api.example.com'], ...fields });
  expect([status, json.error, json.error.includes('hushhush')]).toEqual([400, expect.stringContaining(cause), false]);
});

test("defaults give way to a task's fields and its preset, and a change of them makes no repeat a new task", async () => {
  const { origin, url } = await target();
  const pollConfig = { urlTemplate: url, statusPath: 's', doneValues: [1] };
  const defaults = { timeout: 7, maxRetries: 9, delay: 600, maxWaitTime: 50, pollConfig, payload: 'ID' };
  await put('laid', JSON.stringify({ origins: [origin], defaults }).replace('"ID"', '9007199254740993123'));
  const create = (fields, headers?) =>
    app.api('POST', '/v1/tasks', { provider: 'laid', targetUrl: url, ...fields }, headers);
  const first = await create({}, { 'idempotency-key': 'laid' });
  expect(first.json.task).toMatchObject({
    provider: 'laid',
    timeout: 7,
    status: 'delayed',
    maxWaitTime: null,
    pollConfig,
  });
  expect(first.text).toContain('9007199254740993123');
  expect((await create({ preset: 'email', timeout: 2 })).json.task).toMatchObject({ timeout: 2, maxRetries: 0 });
  expect((await create({ waitForSignal: true, body: 'a' })).json.task).toMatchObject({
    maxWaitTime: 50,
    pollConfig: null,
    body: 'a',
  });

  await put('laid', { origins: [origin], defaults: { onCompleteUrl: url } });
  expect((await create({}, { 'idempotency-key': 'laid' })).json).toMatchObject({
    repeated: true,
    task: { id: first.json.task.id },
  });
  expect((await create({ targetUrl: 'https://example.com/' })).json.error).toContain('an origin of the provider laid');
  expect((await create({ provider: 'none' })).json.code).toBe('unknown_provider');
});

test('a batch keeps its order in a queue, whichever of its tasks name a provider', async () => {
  const work = await target();
  await put('ordered', { origins: [work.origin], defaults: { queue: 'ordered' } });
  const tasks = times(12, (n) => ({
    targetUrl: work.url,
    payload: n,
    ...(n % 3 ? { queue: 'ordered' } : { provider: 'ordered' }),
  }));
  await app.api('POST', '/v1/tasks/batch', { tasks });
  expect((await work.called(12)).map(({ json }) => json)).toEqual(times(12, (n) => n));
});

test('a task that waits gets the credentials of the moment, and none once its origin is dropped', async () => {
  const [work, dropped] = [await target(), await target()];
  await put('changing', {
    origins: [work.origin, dropped.origin],
    auth: bearer('first'),
    defaults: { queue: 'changing' },
  });
  await app.api('POST', '/v1/queues/changing/pause');
  await app.create({ provider: 'changing', targetUrl: work.url, headers: { authorization: 'stale', 'x-own': 'kept' } });
  const { task } = await app.create({ provider: 'changing', targetUrl: dropped.url });
  await put('changing', { origins: [work.origin], auth: bearer('second') });
  await app.api('POST', '/v1/queues/changing/resume');
  expect((await app.reaches(task.id, 'failed')).error).toContain('no longer among the origins');
  expect([work.calls[0].headers, dropped.calls]).toMatchObject([
    { authorization: 'Bearer second', 'x-own': 'kept' },
    [],
  ]);
});

test('a provider cannot be deleted under a task, even one that is being made', async () => {
  const { origin, url } = await target();
  for (const name of times(8, (n) => `gone-${n}`)) {
    await put(name, { origins: [origin] });
    const [made, deleted] = await Promise.all([
      app.api('POST', '/v1/tasks', { provider: name, targetUrl: url, delay: 600 }),
      app.api('DELETE', `/v1/providers/${name}`),
    ]);
    expect(['201 409', '400 200']).toContain(`${made.status} ${deleted.status}`);
  }
  await put('gone', { origins: [origin] });
  const { task } = await app.create({ provider: 'gone', targetUrl: url, delay: 600 });
  expect((await app.api('DELETE', '/v1/providers/gone')).json.code).toBe('provider_in_use');
  await app.api('POST', `/v1/tasks/${task.id}/cancel`);
  expect((await app.api('DELETE', '/v1/providers/gone')).status).toBe(200);
  expect((await app.api('GET', '/v1/providers/gone')).status).toBe(404);
  expect((await app.api('POST', `/v1/tasks/${task.id}/retry`)).json.code).toBe('unknown_provider');
  await put('gone', { origins: [origin] });
  expect((await app.api('POST', `/v1/tasks/${task.id}/retry`)).status).toBe(201);
});

test('a client certificate is shown to its origin, and a new one replaces it at once', async () => {
  const [own, ...clients] = await Promise.all(['bank', 'first', 'second'].map((name) => privateCertificate(name)));
  const bank = createServer({ ...own, requestCert: true, rejectUnauthorized: false }, ({ socket }, response) =>
    response.end(socket.getPeerCertificate().subjectaltname?.split(':').at(-1)),
  );
  const targetUrl = `https://127.0.0.1:${await listening(bank)}`;
  const bodies = [];
  for (const { cert, key } of clients) {
    const tls = { cert: `${cert}\n${key}`, key, ca: own.cert };
    expect((await put('bank', { origins: [targetUrl], tls })).json.provider.tls).toMatchObject({
      cert: cert.trim(),
      key: '[redacted]',
    });
    bodies.push((await app.run({ provider: 'bank', targetUrl })).result.body);
  }
  expect(bodies).toEqual(['first', 'second']);
  expect((await app.run({ targetUrl, maxRetries: 0 })).status).toBe('failed');
});

test('templates read what is then redacted', async () => {
  const status = await target(replyJson({ done: true }));
  const location = `${status.origin}/jobs/1?code=hushhush-function-code`;
  const work = await target(reply(202, '{"path":"by/hushhush-own-0123456789"}', { location }));
  const pollConfig = {
    urlTemplate: '{startResult.headers.location}',
    resultUrlTemplate: `${status.origin}/{+startResult.body.path}`,
    interval: 0.01,
    doneStatusCodes: [200],
  };
  const task = await app.run({ targetUrl: work.url, headers: { 'X-Api-Key': 'hushhush-own-0123456789' }, pollConfig });
  expect(status.calls.map(({ path }) => path)).toEqual([
    '/jobs/1?code=hushhush-function-code',
    '/by/hushhush-own-0123456789',
  ]);
  expect([task.status, JSON.stringify(task).includes('hushhush')]).toEqual(['completed', false]);
});

test('the read key and the dashboard are not shown values under secret names', async () => {
  const work = await target(replyJson({ id: 'pi_1', client_secret: 'for-the-browser' }));
  const { id, result } = await app.run({ targetUrl: work.url, payload: { password: 'for-the-browser' } });
  expect(result.body).toContain('for-the-browser');
  for (const path of [`/v1/tasks/${id}`, '/v1/tasks?limit=1', `/dashboard/api/queues/tasks/${id}`]) {
    const { text } = await asReader(path);
    expect([text.includes('pi_1'), text.includes('for-the-browser')]).toEqual([true, false]);
  }
});

test("no credential reaches another origin, an answer, a webhook, the log, a metric or Redis's files", async () => {
  const echo = (response, { path, headers }) => {
    const [, hop, rest] = /^\/to\/(\w+)(.*)/.exec(path) ?? [];
    if (hop) return redirectTo(servers[hop].origin + rest)(response);
    const status = Number(/^\/(\d+)/.exec(path)[1]);
    reply(status, JSON.stringify({ state: 'bad', why: { path, key: headers['x-key'], own: headers.authorization } }), {
      'x-echo': path,
    })(response);
  };
  const servers = { home: await target(echo), second: await target(echo), other: await target(echo) };
  const hook = await target();
  const secret = fc.stringMatching(/^[!-~]{8,20}$/).map((text) => `hushhush${text}`);
  const path = fc
    .tuple(fc.array(fc.constantFrom('home', 'second', 'other'), { maxLength: 3 }), fc.constantFrom(200, 400, 302))
    .map(([hops, status]) => `${hops.map((hop) => `/to/${hop}`).join('')}/${status}`);
  const cases = fc.record({
    theirs: secret,
    own: secret,
    isInQuery: fc.boolean(),
    path,
    pollAt: fc.option(fc.constantFrom('home', 'second', 'other')),
  });
  const shown = [];
  for (const { theirs, own, isInQuery, path, pollAt } of await fc.sample(cases, { seed: 1, numRuns: 30 })) {
    const auth = isInQuery
      ? { type: 'query', query: { k: theirs } }
      : { type: 'headers', headers: { 'X-Key': theirs } };
    await put('echo', { origins: [servers.home.origin, servers.second.origin], auth });
    const rule = { statusPath: 'state', doneValues: ['good'], failValues: ['bad'], errorPath: 'why' };
    const reading = pollAt
      ? {
          pollConfig: {
            ...rule,
            urlTemplate: servers[pollAt].origin + path,
            interval: 0.01,
            maxDuration: 0.5,
            forwardAuth: true,
          },
        }
      : { responseConfig: rule };
    const before = Object.values(servers).map(({ calls }) => calls.length);
    shown.push(
      await app.run({
        provider: 'echo',
        targetUrl: servers.home.origin + path,
        headers: { Authorization: `Bearer ${own}` },
        onCompleteUrl: hook.url,
        ...reading,
      }),
    );
    for (const call of [...servers.home.calls.slice(before[0]), ...servers.second.calls.slice(before[1])]) {
      expect(call.headers['x-key'] ?? new URL(call.path, 'http://a').searchParams.get('k')).toBe(theirs);
    }
  }
  const waiting = await app.create({
    provider: 'echo',
    targetUrl: `${servers.home.origin}/200`,
    headers: { Cookie: 'hushhush-0123456789' },
    waitForSignal: true,
  });
  await request('POST', waiting.signalUrl, {
    status: 'failed',
    error: 'hushhush-0123456789',
    result: ['hushhush-0123456789'],
  });

  await until('the webhooks', () => hook.calls.length === 30);
  expect([servers.other.calls.length > 5, servers.second.calls.length > 5]).toEqual([true, true]);
  expect(servers.second.calls.filter(({ headers }) => headers.authorization)).toEqual([]);
  const answers = await Promise.all(
    ['/v1/tasks?limit=100', '/v1/failures', '/v1/destinations', '/metrics'].map((each) => app.api('GET', each)),
  );
  const sent = [...servers.other.calls, ...hook.calls].map(({ path, headers, body }) => ({ path, headers, body }));
  const texts = [
    JSON.stringify([shown, sent]),
    ...answers.map(({ text }) => text),
    app.process.output(),
    await appendOnlyText(app.redis),
  ];
  expect(texts.map((text) => /.{0,80}hushhush.{0,30}/.exec(text)?.[0])).toEqual(texts.map(() => undefined));
});
