import { expect, test } from '@jest/globals';
import { hang, reply, target } from '../support/target.ts';
import { times, until } from '../support/wait.ts';
import { sharedService } from './shared-service.ts';

const READ_KEY = 'read-key-0123456789abcdef0123456789abcdef';
const app = sharedService({ HOLDLINE_SHARDS: '3', HOLDLINE_READ_KEY: READ_KEY });

const pathOf = (url) => `/v1/destinations/${encodeURIComponent(url)}`;
const get = async (url) => (await app.api('GET', pathOf(url))).json.destination;
const act = async (action, url) => (await app.api('POST', `${pathOf(url)}/${action}`)).json.destination;
const listed = async (url) =>
  (await app.api('GET', '/v1/destinations')).json.destinations.find(({ route }) => route === url);
const createMany = async (count, task) =>
  (await app.api('POST', '/v1/tasks/batch', { tasks: times(count, () => task) })).json.results.map(
    ({ task }) => task.id,
  );
const counted = (url, count) =>
  until(`${count} calls`, async () => {
    const destination = await get(url);
    return destination.count === count && destination;
  });

test('a route is listed while its first call is in flight, with numbers in every numeric field', async () => {
  const work = await target(hang);
  await app.create({ targetUrl: work.url });
  const [call] = await work.called();
  expect(await until('the route', () => listed(work.url))).toEqual({
    route: work.url,
    state: 'healthy',
    since: null,
    silentFor: expect.any(Number),
    waiting: 0,
    limit: 3 * 256,
    inFlight: 1,
    retrying: 0,
    held: 0,
    count: 0,
    p50Ms: 0,
    p95Ms: 0,
    p99Ms: 0,
    timeoutRate: 0,
    errorRate: 0,
    underOneSecondRate: 0,
    recommendedTimeout: null,
  });
  call.response.end();
});

test('a paused origin holds calls and webhooks on every shard, and shows in the list and the metrics', async () => {
  const [work, other] = [await target(), await target()];
  expect(await act('pause', work.origin)).toMatchObject({ route: work.origin, state: 'paused', limit: 0 });
  const ids = await createMany(20, { targetUrl: work.url });
  await app.run({ targetUrl: other.url, onCompleteUrl: work.url });
  expect((await app.get(ids[0])).heldBy).toBe('pause');
  expect(await listed(work.origin)).toMatchObject({ state: 'paused', since: expect.any(String), held: 21, count: 0 });
  expect(await get(work.url)).toMatchObject({ state: 'paused', held: 21 });
  expect((await app.api('GET', '/metrics')).text.split('\n')).toEqual(
    expect.arrayContaining([
      'holdline_destinations{state="paused"} 1',
      'holdline_destinations{state="down"} 0',
      'holdline_requests_held 21',
    ]),
  );
  expect(work.calls).toEqual([]);

  expect(await act('resume', work.origin)).toMatchObject({ state: 'healthy', since: null });
  await work.called(21);
  expect(await listed(work.origin)).toBeUndefined();
});

test.each([
  [' HTTPS://Pay.Example.COM:443 ', 'https://pay.example.com'],
  ['https://pay.example.com/', 'https://pay.example.com'],
  ['https://pay.example.com/?', 'https://pay.example.com/'],
  [
    'http://ann:hunter2@pay.example.com:80/orders/42/ship?api_key=hunter2#top',
    'http://pay.example.com/orders/:id/ship',
  ],
  ['https://pay.example.com/orders/:id', 'https://pay.example.com/orders/:id'],
])('pausing %j pauses %s, and the listed name resumes it', async (given, name) => {
  expect(await act('pause', given)).toMatchObject({ route: name, state: 'paused' });
  expect(await listed(name)).toMatchObject({ state: 'paused' });
  expect((await get(name)).route).toBe(name);
  expect(await app.redis.client.keys('*hunter2*')).toEqual([]);
  await act('resume', name);
  expect(await listed(name)).toBeUndefined();
});

test.each([
  [pathOf('pay.example.com'), 'starts with http:// or https://'],
  [pathOf('ftp://pay.example.com'), 'starts with http:// or https://'],
  [pathOf('https://ann:hunter2@pay.example.com:99999'), 'host or port'],
  [pathOf('https://*.example.com'), 'wildcard'],
  [pathOf(`https://${'a'.repeat(300)}`), 'over 253'],
  [pathOf(encodeURIComponent('https://pay.example.com')), 'twice'],
  ['/v1/destinations/https://pay.example.com', 'must be percent-encoded'],
])('%s is refused', async (path, cause) => {
  for (const { status, text } of [await app.api('GET', path), await app.api('POST', `${path}/pause`)]) {
    expect([status, text]).toEqual([400, expect.stringContaining(cause)]);
    expect(text).not.toContain('hunter2');
  }
});

test('the read key can look, and cannot pause', async () => {
  const [path, headers] = [pathOf('https://pay.example.com'), { authorization: `Bearer ${READ_KEY}` }];
  expect((await app.api('GET', path, undefined, headers)).json.destination.state).toBe('healthy');
  expect((await app.api('POST', `${path}/pause`, undefined, headers)).status).toBe(403);
});

test('a webhook receiver that is down is listed, and a resume ends its hold', async () => {
  let status = 503;
  const [work, receiver] = [await target(), await target((response) => reply(status)(response))];
  await createMany(30, { targetUrl: work.url, onCompleteUrl: receiver.url });
  await until('the outage', async () => (await listed(receiver.url))?.state === 'down');
  status = 200;
  await act('resume', receiver.origin);
  await until('the webhooks', async () => (await app.api('GET', '/v1/system')).json.webhooksOwed === 0);
});

test('the history has each minute and hour, and an origin has those of its routes together', async () => {
  const work = await target((response, { json }) => setTimeout(() => reply(json.status)(response), json.ms));
  const sum = (periods, field) => periods.reduce((total, period) => total + period[field], 0);
  await createMany(18, { targetUrl: work.url, payload: { status: 200, ms: 0 } });
  await createMany(2, { targetUrl: work.url, payload: { status: 400, ms: 500 } });
  const { p95Ms } = await counted(work.url, 20);

  // Ten minutes pass for the route, so that its next call condenses that minute.
  const { client } = app.redis;
  const [key] = await client.keys(`*:destination:${work.url}`);
  const { start } = JSON.parse(await client.hget(key, 'minute'));
  const earlier = (await client.hkeys(key)).filter((field) => field.startsWith('minute '));
  const tally = JSON.parse(await client.hget(key, 'total'));
  await client.hdel(key, 'minute', ...earlier);
  await client.hset(key, 'minute', JSON.stringify({ start: start - 10, minutes: 1, tally }));
  await app.run({ targetUrl: work.url, payload: { status: 200, ms: 0 } });
  await app.run({ targetUrl: `${work.origin}/other`, payload: { status: 200, ms: 0 } });

  const route = await counted(work.url, 21);
  expect([route.minutes.length, route.hours.length]).toEqual([60, 24]);
  expect(route.minutes.filter(({ calls }) => calls > 0)).toEqual([
    { at: new Date((start - 10) * 60_000).toISOString(), calls: 20, failures: 2, p95Ms },
    expect.objectContaining({ calls: 1, failures: 0 }),
  ]);
  expect(route.minutes[0]).toMatchObject({ calls: 0, failures: 0, p95Ms: null });
  const origin = await counted(work.origin, 22);
  expect([sum(origin.minutes, 'calls'), sum(origin.hours, 'calls'), sum(origin.hours, 'failures')]).toEqual([
    22, 22, 2,
  ]);
});

test('neither quick errors nor the timeouts of an outage move the advice', async () => {
  const work = await target((response, { json }) => {
    if (json === 'good') setTimeout(() => reply()(response), 600);
    else if (json === 'error') reply(400)(response);
  });
  const once = { targetUrl: work.url, maxRetries: 0, maxHoldTime: 0 };
  await createMany(25, { ...once, payload: 'good' });
  const { recommendedTimeout } = await counted(work.url, 25);
  expect(recommendedTimeout).toBeGreaterThan(1.4);

  // Too few for an outage, so they count until more follow. They are all on one shard, which the others hear from.
  const hanging = { ...once, payload: 'hang', timeout: 3, queue: 'hanging' };
  await app.api('PUT', '/v1/queues/hanging', { concurrency: 100 });
  await createMany(5, hanging);
  expect((await counted(work.url, 30)).recommendedTimeout).toBeGreaterThan(7);
  await createMany(40, hanging);
  expect(await counted(work.url, 70)).toMatchObject({ state: 'down', recommendedTimeout });

  await createMany(600, { ...once, payload: 'error' });
  expect((await counted(work.url, 670)).recommendedTimeout).toBe(recommendedTimeout);
});
