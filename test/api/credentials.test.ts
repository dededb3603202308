import { expect, test } from '@jest/globals';
import { request } from '../support/http.ts';
import { KEY, SECRET, startService } from '../support/service.ts';
import { reply, target } from '../support/target.ts';
import { until } from '../support/wait.ts';
import { sharedService } from './shared-service.ts';

const app = sharedService({ HOLDLINE_API_KEY: `new-key-0123456789,${KEY}`, HOLDLINE_READ_KEY: 'read-key-0123456789' });
const withKey = async (key, method, path) =>
  (await app.api(method, path, undefined, { authorization: key && `Bearer ${key}` })).status;

test('every operation but signals and callbacks needs a key, and the read key only reads', async () => {
  const { paths } = (await request('GET', `${app.url}/openapi.json`)).json;
  const operations = Object.entries({ ...paths, '/metrics': { get: {} } })
    .filter(([path]) => !path.includes('{token}'))
    .flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => [method.toUpperCase(), path.replace(/[{}]/g, '')]),
    );
  expect(operations.length).toBeGreaterThan(15);
  for (const [method, path] of operations) {
    const statuses = await Promise.all(
      [null, 'wrong', KEY.slice(0, -1), 'read-key-0123456789'].map((key) => withKey(key, method, path)),
    );
    expect([path, ...statuses.slice(0, 3), statuses[3] === 403]).toEqual([path, 401, 401, 401, method !== 'GET']);
  }
});

test('both keys of a rotation work, and the API takes no Basic password, which browsers send unasked', async () => {
  expect([await withKey('new-key-0123456789', 'GET', '/v1/tasks'), await withKey(KEY, 'GET', '/v1/tasks')]).toEqual([
    200, 200,
  ]);
  expect((await app.api('GET', '/v1/tasks', undefined, { authorization: `Basic ${btoa(`a:${KEY}`)}` })).status).toBe(
    401,
  );
});

test('a signal token outlives the signing secret', async () => {
  const { signalToken } = await app.create({ targetUrl: (await target()).url, waitForSignal: true });
  const rotated = await startService(app.redis, {
    role: 'ingress',
    env: { HOLDLINE_SIGNING_SECRET: `whsec_${btoa('another-signing-secret')}` },
  });
  expect((await rotated.signal(signalToken, { status: 'completed' })).status).toBe(200);
});

test('no credential shows in an answer, a webhook, a log line or a metric', async () => {
  const [work, hook] = [
    await target(reply(500, '', { 'set-cookie': ['a=hushhush', 'b=hushhush'] })),
    await target(reply(410)),
  ];
  const withCredentials = (url) => `${url.replace('//', '//ann:hushhush@')}?api_key=hushhush`;
  const body = {
    targetUrl: withCredentials(work.url),
    onCompleteUrl: withCredentials(hook.url),
    headers: { 'X-Custom': 'hushhush' },
    maxRetries: 0,
  };
  const { task, signalToken } = await app.create({ ...body, waitForSignal: true });
  const [notice] = await hook.called();
  await until('the log line', () => app.process.output().includes('A webhook was given up'));
  expect([work.calls[0].path, work.calls[0].headers['x-custom'], notice.path]).toEqual([
    '/work?api_key=hushhush',
    'hushhush',
    '/work?api_key=hushhush',
  ]);

  const pollConfig = { urlTemplate: withCredentials(work.url), statusPath: 's', doneValues: [1] };
  const answers = await Promise.all([
    ...[`/v1/tasks/${task.id}`, '/v1/tasks', '/v1/destinations', '/v1/system', '/metrics'].map((path) =>
      app.api('GET', path),
    ),
    app.api('POST', '/v1/tasks', { ...body, pollConfig, delay: 600 }),
    app.api('POST', '/v1/tasks', {
      ...body,
      headers: { a: 'hushhush\n' },
      method: 'hushhush',
      targetUrl: 'ftp://hushhush',
    }),
    app.api('POST', '/v1/tasks', '{"headers":{"a": hushhush}}'),
  ]);
  const shown = [JSON.stringify(task), notice.body, app.process.output(), ...answers.map(({ text }) => text)].join(
    '\n',
  );
  for (const secret of ['hushhush', signalToken, KEY, SECRET]) expect(shown).not.toContain(secret);
  expect(app.process.output()).not.toContain('/work');
});
