import { beforeAll, expect, test } from '@jest/globals';
import { outcomes } from '../support/observe.ts';
import { startService } from '../support/service.ts';
import { reply, replyJson, target, targetOn } from '../support/target.ts';
import { times, until } from '../support/wait.ts';
import { sharedService } from './shared-service.ts';

const env = { HOLDLINE_SHARDS: '2' };
const app = sharedService(env);
beforeAll(() => startService(app.redis, { role: 'worker', env }));

const CLIENT = { clientId: 'shop', clientSecret: 'hushhush-client-secret' };

/** A token server, and an API that takes only the tokens in `valid`. */
async function oauthProvider(name, { lifetime = 3600, before = () => undefined } = {}) {
  const valid = new Map();
  let issued = 0;
  const issuer = await target((response, call) => {
    const instead = before(call);
    if (instead) return instead(response, call);
    const token = `hushhush-${name}-token-${++issued}`;
    valid.set(`Bearer ${token}`, Date.now() + lifetime * 1000);
    replyJson({ access_token: token, expires_in: `${lifetime}` })(response, call);
  });
  const api = await target((response, call) => {
    const { authorization } = call.headers;
    reply(valid.get(authorization) > Date.now() ? 200 : 401, JSON.stringify({ authorization }))(response, call);
  });
  await app.api('PUT', `/v1/providers/${name}`, {
    origins: [api.origin],
    auth: { type: 'oauth2', tokenUrl: issuer.url, ...CLIENT, scope: ['a', 'b'] },
  });
  const task = { provider: name, targetUrl: api.url };
  const createMany = async (count, fields = {}) =>
    (
      await app.api('POST', '/v1/tasks/batch', { tasks: times(count, () => ({ ...task, ...fields })) })
    ).json.results.map((made) => made.task.id);
  return { valid, issuer, api, task, createMany };
}

const completed = (ids) => Promise.all(ids.map((id) => app.reaches(id, 'completed')));

test('one token serves all workers, a 401 renews it once, and its echo is redacted', async () => {
  const { valid, issuer, createMany } = await oauthProvider('shared');
  const [first] = await completed(await createMany(20));
  expect([first.retryOn, first.result.body]).toEqual([[401], '{"authorization":"[redacted]"}']);
  expect(issuer.calls).toMatchObject([
    {
      body: 'grant_type=client_credentials&scope=a+b',
      headers: { authorization: `Basic ${btoa('shop:hushhush-client-secret')}` },
    },
  ]);
  valid.clear();
  await completed(await createMany(20, { retryDelay: 0.2, maxRetries: 2 }));
  expect(issuer.calls).toHaveLength(2);
});

test('a token is renewed before it expires, while the old one is still sent', async () => {
  let isSilent = false;
  const { issuer, api, task } = await oauthProvider('ahead', { lifetime: 8, before: () => isSilent && (() => {}) });
  await app.run(task);
  isSilent = true;
  await until('a renewal', async () => (await app.run(task)) && issuer.calls.length === 2);
  expect(new Set(api.calls.map(({ headers }) => headers.authorization))).toEqual(
    new Set(['Bearer hushhush-ahead-token-1']),
  );
});

test('a poll that gets a 401 goes again with a new token', async () => {
  const { valid, api, task } = await oauthProvider('polled');
  const made = await app.create({
    ...task,
    pollConfig: { urlTemplate: api.url, interval: 0.5, doneStatusCodes: [200] },
  });
  await api.called();
  valid.clear();
  expect(outcomes(await app.reaches(made.task.id, 'completed'))).toEqual(['success']);
});

test('a token server that is down holds tasks, in their order and with no attempt spent, for their maxHoldTime', async () => {
  let isDown = true;
  const { api, task, createMany } = await oauthProvider('down', { before: () => isDown && reply(503) });
  const ids = [...(await createMany(8, { maxRetries: 0 })), ...(await createMany(3, { maxRetries: 0, queue: 'down' }))];
  await until('a hold', async () => (await app.get(ids[0])).heldBy === 'outage');
  const impatient = await app.run({ ...task, maxHoldTime: 0, maxRetries: 0 });
  expect(impatient).toMatchObject({
    status: 'failed',
    outcomeUnknown: false,
    error: expect.stringMatching(/token server.*503/),
  });
  isDown = false;
  expect((await completed(ids)).map(outcomes)).toEqual(ids.map(() => ['success']));
  expect(api.calls.map(({ headers }) => headers['holdline-task-id']).filter((id) => ids.indexOf(id) >= 8)).toEqual(
    ids.slice(8),
  );
});

test('a server that wants the secret in the body gets it there, and one that refuses it is named', async () => {
  const refusal = reply(401, '{"error":"invalid_client","error_description":"hushhush-client-secret"}');
  const inBody = await oauthProvider('body', {
    before: ({ body }) => !body.includes('client_secret=hushhush') && refusal,
  });
  expect((await app.run(inBody.task)).status).toBe('completed');
  const wrong = await oauthProvider('wrong', { before: () => refusal });
  expect((await app.run({ ...wrong.task, maxRetries: 0 })).error).toMatch(/token server.*401 \(invalid_client\)\.$/);
  expect(app.process.output()).not.toContain('hushhush');
});

test('a token request follows no redirect to another origin', async () => {
  for (const [name, elsewhere] of [
    ['moved', await target()],
    ['guarded', await targetOn('127.0.0.2')],
  ]) {
    const { task } = await oauthProvider(name, { before: () => reply(307, '', { location: elsewhere.url }) });
    expect([(await app.run({ ...task, maxRetries: 0 })).status, elsewhere.calls]).toEqual(['failed', []]);
  }
});
