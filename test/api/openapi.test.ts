import { expect, test } from '@jest/globals';
import { Validator } from '@seriousme/openapi-schema-validator';
import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { request } from '../support/http.ts';
import { reply, replyJson, target } from '../support/target.ts';
import { until } from '../support/wait.ts';
import { sharedService } from './shared-service.ts';

const app = sharedService();
const load = async () => (await request('GET', `${app.url}/openapi.json`)).json;

test('the document is valid OpenAPI', async () => {
  expect(await new Validator().validate(await load())).toEqual({ valid: true });
});

test('real requests and answers of every operation fit the document', async () => {
  const document = await load();
  const ajv = addFormats(new Ajv2020({ strict: false }));
  const expectToFit = ({ content }, value) => {
    ajv.validate({ ...content['application/json'].schema, components: document.components }, value);
    expect(ajv.errors).toBeNull();
  };
  const tried = new Set();
  const call = async (method, path, parameter, body) => {
    const operation = document.paths[path][method];
    const answer = await app.api(method.toUpperCase(), path.replace(/\{\w+\}/, parameter), body);
    const [status, json] = [answer.status, answer.text && answer.json];
    if (body) expectToFit(operation.requestBody, body);
    if (json) expectToFit(operation.responses[status] ?? operation.responses.default, json);
    else expect(operation.responses[status]).toEqual({ description: 'Done' });
    if (status < 300) tried.add(operation.operationId);
    return json;
  };
  const [work, hook] = [await target(reply(500), replyJson({ id: 1, state: 'done' })), await target()];
  const rule = { statusPath: 'state', doneValues: ['done'] };
  const base = {
    targetUrl: work.url,
    retryDelay: 0,
    onCompleteUrl: hook.url,
    metadata: { a: 1 },
    headers: { a: 'b' },
    payload: {},
  };
  const create = (fields) => call('post', '/v1/tasks', '', { ...base, ...fields });
  const done = { status: 'completed', result: [1] };

  await app.reaches(
    (await create({ pollConfig: { ...rule, urlTemplate: work.url, interval: 0.01 } })).task.id,
    'completed',
  );
  await call('post', '/v1/signals/{token}', (await create({ waitForSignal: true })).signalToken, done);
  await call('post', '/v1/callbacks/{token}', (await create({ callbackConfig: rule })).signalToken, { state: 'done' });
  await call('post', '/v1/tasks/{id}/signal', (await create({ preset: 'identity' })).task.id, done);
  const { id } = (await create({ delay: 600, queue: 'q', waitForSignal: true })).task;
  for (const action of ['cancel', 'signal', 'notify', 'retry', 'retry'])
    await call('post', `/v1/tasks/{id}/${action}`, id, action === 'signal' ? done : undefined);
  await call('get', '/v1/tasks/{id}', id);
  await call('post', '/v1/tasks/bulk', '', { action: 'retry', tasks: [{ id }, { id: 'none', delay: 1 }] });
  await call('post', '/v1/tasks/batch', '', { tasks: [base, { ...base, maxWaitTime: 1 }] });
  await call('put', '/v1/queues/{name}', 'q', { rateLimit: { max: 1, per: 1 } });
  for (const action of ['pause', 'resume']) await call('post', `/v1/queues/{name}/${action}`, 'q');
  for (const path of ['/v1/tasks', '/v1/queues', '/v1/queues/{name}', '/v1/system']) await call('get', path, 'q');
  await app.run({ targetUrl: (await target(reply(402))).url });
  const owing = await app.run({ targetUrl: work.url, onCompleteUrl: (await target(reply(500))).url });
  for (const path of ['/v1/tasks/{id}/webhook', '/v1/tasks/{id}']) await call('delete', path, owing.id);
  await call('post', '/v1/replays', '', { dryRun: true, causes: ['5xx'] });
  const { replay } = await call('post', '/v1/replays', '', { rate: 5 });
  await call('patch', '/v1/replays/{id}', replay.id, { rate: 1 });
  await call('post', '/v1/replays/{id}/stop', replay.id);
  for (const path of ['/v1/failures', '/v1/replays', '/v1/replays/{id}']) await call('get', path, replay.id);
  expect(document.paths['/v1/failures'].get.parameters.map(({ name }) => name)).toContain('since');
  const { provider } = await call('put', '/v1/providers/{name}', 'p', {
    origins: [work.origin],
    auth: { type: 'query', query: { key: 'a' } },
    defaults: { timeout: 5 },
    events: { idPath: 'id' },
  });
  await call('post', '/v1/events/{token}', provider.eventsUrl.split('/').at(-1), { id: 1 });
  for (const path of ['/v1/providers', '/v1/providers/{name}', '/v1/providers/{name}/events'])
    await call('get', path, 'p');
  await call('delete', '/v1/providers/{name}', 'p');
  const task = { ...base, group: 'g', next: { completed: { targetUrl: work.url, fill: { 'payload.a': 'id' } } } };
  await call('put', '/v1/schedules/{name}', 's', { cron: '@yearly', task });
  for (const action of ['run', 'pause', 'resume']) await call('post', `/v1/schedules/{name}/${action}`, 's');
  for (const path of ['/v1/schedules', '/v1/schedules/{name}']) await call('get', path, 's');
  await call('delete', '/v1/schedules/{name}', 's');
  const ended = await target();
  await call('post', '/v1/groups/{name}/close', 'g', { onCompleteUrl: ended.url });
  for (const path of ['/v1/groups', '/v1/groups/{name}']) await call('get', path, 'g');
  expectToFit(document.webhooks.groupEnded.post.requestBody, (await ended.called())[0].json);
  await call('post', '/v1/system/reencrypt', '', {});
  await call('delete', '/v1/queues/{name}', 'q');
  await until('a destination', async () => (await call('get', '/v1/destinations')).destinations.length);
  await call('get', '/v1/destinations/{url}', encodeURIComponent(work.url));
  for (const action of ['pause', 'resume'])
    await call('post', `/v1/destinations/{url}/${action}`, encodeURIComponent(work.origin));

  for (const { json } of await hook.called(5)) expectToFit(document.webhooks.taskEnded.post.requestBody, json);
  expect(tried.size).toBe(Object.values(document.paths).flatMap(Object.keys).length);
});
