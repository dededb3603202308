import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { cleanUp } from '../../../test/support/cleanup.ts';
import { startRedis } from '../../../test/support/redis.ts';
import { KEY, type Service, startService } from '../../../test/support/service.ts';
import { target } from '../../../test/support/target.ts';

const READ_KEY = 'read-key-0123456789abcdef0123456789abcdef';
const PAGES_WITH_DATA = ['/dashboard/api/queues', '/dashboard/routes', '/dashboard/failures'];
const PAGES = ['/dashboard', '/dashboard/', ...PAGES_WITH_DATA];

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
  expect([page.status, page.text]).toEqual([503, expect.stringMatching(/<main>.*Redis is not answering/s)]);
});
