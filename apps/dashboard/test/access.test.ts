import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { cleanUp } from '../../../test/support/cleanup.ts';
import { request } from '../../../test/support/http.ts';
import { startRedis } from '../../../test/support/redis.ts';
import { KEY, type Service, startService } from '../../../test/support/service.ts';
import { target } from '../../../test/support/target.ts';

const READ_KEY = 'read-key-0123456789abcdef0123456789abcdef';
const PAGES_WITH_DATA = ['/dashboard', '/dashboard/api/queues', '/dashboard/routes', '/dashboard/failures'];
const PAGES = ['/dashboard/', '/dashboard/queue/tasks', ...PAGES_WITH_DATA];

let service: Service;

beforeAll(async () => {
  const env = { HOLDLINE_READ_KEY: READ_KEY, HOLDLINE_PUBLIC_URL: 'https://holdline.example.com' };
  service = await startService(await startRedis(), { env });
});
afterAll(cleanUp);

const basic = (key: string) => ({ authorization: `Basic ${btoa(`ops:${key}`)}` });

async function pressCancel(headers) {
  const { task } = await service.create({ targetUrl: (await target()).url, delay: 600 });
  const { status } = await service.api('PUT', `/dashboard/api/queues/tasks/${task.id}/clean`, undefined, headers);
  return [status, (await service.get(task.id)).status];
}

test.each(PAGES)('%s needs a key, and is neither framed nor stored', async (path) => {
  const refused = await service.api('GET', path, undefined, { authorization: null });
  expect([refused.status, refused.headers['www-authenticate']]).toEqual([401, expect.stringMatching(/^Basic/)]);
  for (const key of [KEY, READ_KEY]) {
    const { status, headers } = await service.api('GET', path, undefined, basic(key));
    expect([status, headers['cache-control']]).toEqual([200, 'no-store']);
    expect(headers['content-security-policy']).toContain("frame-ancestors 'none'");
  }
});

test.each([
  ['the read key', basic(READ_KEY)],
  ['another site', { 'sec-fetch-site': 'cross-site' }],
  ['another subdomain or port', { 'sec-fetch-site': 'same-site' }],
  ['another site, over plain HTTP', { origin: 'http://other.example.com' }],
  ['a sandboxed frame', { origin: 'null' }],
])('%s cannot press a button or start a replay', async (_, headers) => {
  expect(await pressCancel(headers)).toEqual([403, 'delayed']);
  expect((await service.api('POST', '/dashboard/replay', '', headers)).status).toBe(403);
});

test.each([
  ['the browser vouches for it', { 'sec-fetch-site': 'same-origin', origin: 'https://ops.example.com' }],
  ['a proxy keeps Host', { origin: 'http://ops.example.com', host: 'ops.example.com' }],
  ['a proxy sends X-Forwarded-Host', { origin: 'http://ops.example.com', 'x-forwarded-host': 'ops.example.com' }],
  ['it is at the public URL', { origin: 'https://holdline.example.com' }],
])('our own page can press one when %s', async (_, headers) => {
  expect(await pressCancel(headers)).toEqual([204, 'cancelled']);
});

test('with Redis away, every page that needs it is a 503', async () => {
  const redis = await startRedis();
  const dashboard = await startService(redis, { role: 'dashboard' });
  await redis.process.kill();
  for (const path of PAGES_WITH_DATA) {
    const { status, json } = await dashboard.api('GET', path);
    expect([path, status, json.code]).toEqual([path, 503, 'store_unavailable']);
  }
  const page = await dashboard.api('GET', '/dashboard/routes', undefined, { accept: 'text/html' });
  expect([page.status, page.text]).toEqual([503, expect.stringMatching(/<main.*Redis is not answering/s)]);
});

const FORM = { 'content-type': 'application/x-www-form-urlencoded' };
const signIn = ({ url }, key, query = '', headers = {}) =>
  request('POST', `${url}/dashboard/sign-in${query}`, `key=${key}`, { ...FORM, ...headers });
const cookieOf = ({ headers }) => ({ cookie: headers['set-cookie'][0].split(';')[0] });
const statusWith = async ({ url }, headers) =>
  (await request('GET', `${url}/dashboard/tasks`, undefined, headers)).status;

test('a browser is led from / to the sign-in, and from there only to a page of the dashboard', async () => {
  const locationOf = async (path) =>
    (await request('GET', service.url + path, undefined, { accept: 'text/html' })).headers.location;
  expect([await locationOf('/'), await locationOf('/dashboard/tasks?q=7')]).toEqual([
    '/dashboard',
    '/dashboard/sign-in?next=%2Fdashboard%2Ftasks%3Fq%3D7',
  ]);
  const nexts = [
    '/dashboard/tasks?q=7',
    '//other.example.com',
    'https://other.example.com/dashboard',
    '/dashboard@other.example.com',
  ];
  const answers = await Promise.all(nexts.map((next) => signIn(service, KEY, `?next=${encodeURIComponent(next)}`)));
  expect(answers.map(({ headers }) => headers.location)).toEqual([nexts[0], '/dashboard', '/dashboard', '/dashboard']);
});

test('a session holds on every process that has its key, for no script and not for the API, until it is signed out', async () => {
  const redis = await startRedis();
  const [first, second, rotated] = await Promise.all(
    [KEY, `${KEY}-new,${KEY}`, `${KEY}-new`].map((HOLDLINE_API_KEY) =>
      startService(redis, { env: { HOLDLINE_API_KEY } }),
    ),
  );
  const answer = await signIn(first, KEY, '', { 'x-forwarded-proto': 'https' });
  expect(answer.headers['set-cookie'][0]).toMatch(/HttpOnly; Secure; SameSite=Lax/);
  const session = cookieOf(answer);
  expect(session.cookie).not.toContain(KEY);
  expect(await Promise.all([first, second, rotated].map((each) => statusWith(each, session)))).toEqual([200, 200, 401]);
  expect((await request('GET', `${first.url}/v1/tasks`, undefined, session)).status).toBe(401);
  expect(await statusWith(first, { cookie: session.cookie.replace(/\.\d/, '.9') })).toBe(401);
  await request('POST', `${first.url}/dashboard/sign-out`, '', session);
  expect(await statusWith(second, session)).toBe(401);
});

test("the read key's session can only read", async () => {
  const session = cookieOf(await signIn(service, READ_KEY));
  expect([await statusWith(service, session), await pressCancel({ ...session, authorization: null })]).toEqual([
    200,
    [403, 'delayed'],
  ]);
});

test('guessing is braked for the one who guesses, and a repeated old key is no guessing', async () => {
  const own = await startService(await startRedis());
  const session = cookieOf(await signIn(own, KEY));
  const guesser = { 'x-forwarded-for': '203.0.113.7' };
  for (let count = 0; count < 12; count++) expect(await statusWith(own, basic('an-old-key'))).toBe(401);
  for (let count = 0; count < 10; count++) expect((await signIn(own, `guess-${count}`, '', guesser)).status).toBe(401);
  const statuses = [
    (await signIn(own, KEY, '', guesser)).status,
    await statusWith(own, { ...guesser, ...basic(KEY) }),
    await statusWith(own, { ...guesser, ...session }),
    await statusWith(own, basic(KEY)),
  ];
  expect(statuses).toEqual([429, 429, 200, 200]);
});
