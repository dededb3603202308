import { createHmac } from 'node:crypto';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { Webhook } from 'standardwebhooks';
import { request } from '../support/http.ts';
import { SECRET } from '../support/service.ts';
import { hang, replyJson, target } from '../support/target.ts';
import { times } from '../support/wait.ts';
import { sharedService } from './shared-service.ts';

const app = sharedService({ HOLDLINE_SHARDS: '3', HOLDLINE_READ_KEY: 'read-key-0123456789' });
const RULE = { statusPath: 'state', doneValues: ['done'], failValues: ['bad'] };

/** A provider whose API answers with the payload that it is sent. */
async function eventsProvider(name, signature?) {
  const api = await target((response, call) => replyJson(call.json)(response, call));
  const { json } = await app.api('PUT', `/v1/providers/${name}`, {
    origins: [api.origin],
    events: { idPath: 'id', signature },
    defaults: { eventConfig: { idPath: 'id', ...RULE } },
  });
  const send = async (event, headers?) => (await request('POST', json.provider.eventsUrl, event, headers)).status;
  const create = async (id, fields?) =>
    (await app.create({ provider: name, targetUrl: api.url, payload: { id }, ...fields })).task.id;
  const waiting = async (id, fields?) => (await app.reaches(await create(id, fields), 'waiting')).id;
  const listed = async (headers?) =>
    (await app.api('GET', `/v1/providers/${name}/events`, undefined, headers)).json.events;
  return { api, url: json.provider.eventsUrl, send, create, waiting, listed };
}

test('an event ends its task, a repeat changes nothing, and a late one is kept', async () => {
  const { url, send, create, waiting, listed } = await eventsProvider('plain');
  const id = await waiting(17);
  for (const event of ['id=17&state=busy&n=1', '<e><id>17</id><state>nearly</state></e>', 'id=17&state=busy&n=1'])
    expect(await send(event)).toBe(200);
  expect(JSON.stringify((await app.get(id)).progress.value)).toContain('nearly');
  expect([await send({ id: '17', state: 'bad' }), await send({ id: 17, state: 'done' })]).toEqual([200, 200]);
  expect(await app.get(id)).toMatchObject({ status: 'failed', lateSignal: null });

  const expired = await create('slow', { maxWaitTime: 0.1 });
  await app.reaches(expired, 'timeout');
  expect(await send({ id: 'slow', state: 'done' })).toBe(200);
  expect((await app.get(expired)).lateSignal.status).toBe('completed');

  expect([
    await send({ client_secret: 'ours' }),
    await send('{"id":'),
    (await request('POST', `${url}0`, {})).status,
  ]).toEqual([200, 400, 404]);
  expect((await listed()).slice(0, 2)).toMatchObject([
    { id: null, task: null, body: '{"client_secret":"ours"}' },
    { id: 'slow', task: expired },
  ]);
  expect((await listed({ authorization: 'Bearer read-key-0123456789' }))[0].body).not.toContain('ours');
  for (const n of times(21, (n) => n)) await send({ n });
  expect((await listed()).map(({ body }) => JSON.parse(body).n)).toEqual(times(20, (n) => 20 - n));
});

test("the list of events does not show a task's own credentials", async () => {
  const { api, send, waiting, listed } = await eventsProvider('echoing');
  await waiting('a', { headers: { 'X-Api-Key': 'hushhush-0123456789' } });
  await send({ id: 'a', sent: api.calls[0].headers });
  const [{ body }] = await listed();
  expect(JSON.parse(body).sent).toMatchObject({
    'x-api-key': '[redacted]',
    'holdline-signal-url': expect.stringMatching(/\[redacted]$/),
  });
});

test('early events are applied in order, after the call', async () => {
  const { api, send, create } = await eventsProvider('early');
  for (const state of ['busy', 'bad', 'done']) await send({ id: 'a', state });
  await app.reaches(await create('a'), 'failed');
  await send({ id: 'b', state: 'done' });
  await app.reaches(await create(null, { eventConfig: { id: 'b', ...RULE } }), 'completed');
  expect(api.calls).toHaveLength(2);
  expect((await app.reaches(await create(null), 'failed')).error).toContain('no text or number at id');
});

test('a given id is known from the start, and an event reaches the retry of its task', async () => {
  const { send, create, waiting } = await eventsProvider('given');
  const delayed = await create(null, { delay: 600, eventConfig: { id: 'a', ...RULE } });
  await send({ id: 'a', state: 'done' });
  expect((await app.get(delayed)).status).toBe('completed');

  const first = await waiting('b');
  await app.api('POST', `/v1/tasks/${first}/cancel`);
  const { task } = (await app.api('POST', `/v1/tasks/${first}/retry`, { delay: 600 })).json;
  await send({ id: 'b', state: 'done' });
  expect((await app.get(task.id)).status).toBe('completed');
});

test('however events, their repeats and tasks of one id interleave, each event ends one task', async () => {
  const { send, waiting } = await eventsProvider('shared');
  const orders = await fc.sample(fc.shuffledSubarray([0, 0, 1, 1, 2, 2], { minLength: 6 }), { seed: 1, numRuns: 4 });
  for (const [id, order] of orders.entries()) {
    const tasks = await Promise.all(times(4, () => waiting(id)));
    await Promise.all(order.map((n) => send({ id, n, state: 'done' })));
    const results = (await Promise.all(tasks.map(app.get))).map(({ result }) => result && JSON.parse(result.body).n);
    expect(results.sort()).toEqual([0, 1, 2, null]);
  }
});

test('an event that races its own call is never missed', async () => {
  const { send, create } = await eventsProvider('racing');
  const ids = await Promise.all(
    times(30, async (id) => (await Promise.all([create(`r${id}`), send({ id: `r${id}`, state: 'done' })]))[0]),
  );
  for (const id of ids) expect((await app.reaches(id, 'completed')).error).toBeNull();
});

const BODY = '{"id":"a", "state":"done"}';
const hmac = (text, encoding) => createHmac('sha256', SECRET).update(text).digest(encoding);
const stripe = (time) => ({ 'stripe-signature': `t=${time},v1=old,v1=${hmac(`${time}.${BODY}`, 'hex')}` });
const standard = (time) => ({
  'webhook-id': 'm1',
  'webhook-timestamp': `${time}`,
  'webhook-signature': `v1,old ${new Webhook(SECRET).sign('m1', new Date(time * 1000), BODY)}`,
});

test.each([
  ['stripe', {}, stripe],
  ['standard-webhooks', {}, standard],
  ['hmac-sha256', { header: 'X-Sig', prefix: 'sha256=' }, () => ({ 'x-sig': `sha256=${hmac(BODY, 'hex')}` })],
  ['hmac-sha256', { header: 'X-Sig', encoding: 'base64' }, () => ({ 'x-sig': hmac(BODY, 'base64') })],
])('only an event with a good %s signature %j changes anything', async (scheme, more, sign) => {
  const { send, waiting, listed } = await eventsProvider(`${scheme}-${more.encoding}`, {
    scheme,
    secret: SECRET,
    ...more,
  });
  const [id, now] = [await waiting('a'), Math.floor(Date.now() / 1000)];
  const refused = [await send(BODY), await send(BODY.replace(' ', ''), sign(now))];
  if (!more.header) refused.push(await send(BODY, sign(now - 600)));
  expect([new Set(refused), (await app.get(id)).status, await listed()]).toEqual([new Set([401]), 'waiting', []]);
  expect([await send(BODY, sign(now)), (await app.get(id)).status]).toEqual([200, 'completed']);
});

test('past 64 MiB of events that match nothing, only those that match are taken', async () => {
  const { send, create, waiting } = await eventsProvider('full');
  const large = (id) => ({ id, state: 'done', padding: 'x'.repeat(13 * 2 ** 20) });
  const statuses = [];
  for (const id of ['a', 'b', 'c', 'd', 'e']) statuses.push(await send(large(id)));
  expect(statuses).toEqual([200, 200, 200, 200, 503]);
  await waiting('f');
  expect(await send(large('f'))).toBe(200);
  await app.reaches(await create('a'), 'completed');
  expect(await send(large('e'))).toBe(200);
}, 120_000);

test('an early event outlives the worker whose call it overtook', async () => {
  const api = await target(hang, replyJson({ id: 'a' }));
  const { json } = await app.api('PUT', '/v1/providers/crash', { origins: [api.origin], events: { idPath: 'id' } });
  const { task } = await app.create({
    provider: 'crash',
    targetUrl: api.url,
    retryDelay: 0,
    eventConfig: { idPath: 'id', ...RULE },
  });
  await api.called();
  await request('POST', json.provider.eventsUrl, { id: 'a', state: 'done' });
  await app.process.kill();
  await app.start();
  expect((await app.reaches(task.id, 'completed')).attempts).toHaveLength(2);
}, 90_000);
