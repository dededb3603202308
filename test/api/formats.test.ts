import { expect, test } from '@jest/globals';
import { request } from '../support/http.ts';
import { endless, hang, reply, replyJson, target, targetOn } from '../support/target.ts';
import { sharedService } from './shared-service.ts';

const app = sharedService();
const rule = { statusPath: 'job.state', doneValues: ['done', 1], failValues: ['broken'] };
const state = (value, more) => replyJson({ job: { state: value, ...more } });
const started = replyJson({ id: 'j/1' });

function poll(provider, config, fields) {
  const pollConfig = {
    ...rule,
    urlTemplate: `${provider.origin}/jobs/{startResult.body.id}`,
    interval: 0.05,
    ...config,
  };
  return app.run({ targetUrl: provider.url, headers: { authorization: 'Key k' }, pollConfig, ...fields });
}

test('a poll gives a whole result, or fails the task', async () => {
  const large = await poll(await target(started, state('done', { out: 'x'.repeat(5e6) })), { resultPath: 'job.out' });
  expect(large.result.body.length).toBeGreaterThanOrEqual(5e6);
  for (const [step, reason] of [
    [endless, /answered 200.*maxResponseBytes/],
    [reply(200, 'plain', { 'content-encoding': 'br' }), /answered 200.*cannot be unpacked/],
  ]) {
    const provider = await target(started, state('done'), step);
    const { status, error } = await poll(provider, { resultUrlTemplate: `${provider.origin}/result` });
    expect([status, error, provider.calls.length]).toEqual(['failed', expect.stringMatching(reason), 3]);
  }
});

test('a signal or a callback may be up to 16 MiB', async () => {
  const { url } = await target();
  for (const [path, fields] of [
    ['signals', { waitForSignal: true }],
    ['callbacks', { callbackConfig: { statusPath: 'status', doneValues: ['completed'] } }],
  ]) {
    const { signalToken } = await app.create({ targetUrl: url, ...fields });
    const send = (size) =>
      app.api('POST', `/v1/${path}/${signalToken}`, { status: 'completed', result: 'x'.repeat(size) });
    expect((await send(2 ** 24)).status).toBe(413);
    expect((await send(2 ** 24 - 100)).json.task.status).toBe('completed');
  }
});

test('polling rides out passing faults, and gives the text at resultPath', async () => {
  const faults = [reply(503), reply(429), reply(408), reply(200, '<html>'), (response) => response.destroy()];
  const provider = await target(
    started,
    state('busy'),
    ...faults,
    reply(200, '{"job":{"state":"1","out":{"id":9007199254740993123}}}'),
  );
  const task = await poll(provider, { resultPath: 'job.out' });
  expect(task).toMatchObject({
    status: 'completed',
    result: { body: '{"id":9007199254740993123}' },
    response: { body: '{"id":"j/1"}' },
    attempts: { length: 1 },
  });
  expect([provider.calls[1].method, provider.calls[1].path, provider.calls[1].headers.authorization]).toEqual([
    'GET',
    '/jobs/j%2F1',
    undefined,
  ]);
});

test("forwardAuth sends the caller's headers to the target's origin only, and the result can be elsewhere", async () => {
  const [provider, files] = [await target(started, state('done')), await target(reply(503), reply(200, 'the file'))];
  const task = await poll(provider, { forwardAuth: true, resultUrlTemplate: `${files.origin}/{startResult.body.id}` });
  expect([task.result.body, provider.calls[1].headers.authorization, files.calls[1].headers.authorization]).toEqual([
    'the file',
    'Key k',
    undefined,
  ]);
});

test.each([
  [
    'a fail value',
    [started, state('broken', { why: 'bad codec' })],
    'failed',
    'The provider reported "broken": bad codec',
  ],
  ['a 404', [started, reply(404)], 'failed', '404'],
  ['a response without the field', [replyJson({})], 'failed', '{startResult.body.id}'],
  ['a job that never ends', [started, state('busy')], 'timeout', 'maxDuration'],
  ['a poll that hangs', [started, hang], 'timeout', 'maxDuration'],
])('polling ends on %s', async (_name, steps, status, error) => {
  const task = await poll(
    await target(...steps),
    { errorPath: 'job.why', maxDuration: status === 'timeout' ? 0.5 : 600 },
    { timeout: 600 },
  );
  expect(task).toMatchObject({ status, error: expect.stringContaining(error), outcomeUnknown: false });
});

test('the address guard judges a URL that the provider gives', async () => {
  const closed = await targetOn('127.0.0.2');
  const task = await poll(await target(replyJson({ url: closed.url })), { urlTemplate: '{startResult.body.url}' });
  expect([task.status, task.error.includes('HOLDLINE_ALLOW_TARGETS'), closed.calls.length]).toEqual([
    'failed',
    true,
    0,
  ]);
});

test('a provider calls back in its own format, and its URL is never shown on the task', async () => {
  const provider = await target((response, call) => reply(200, call.body)(response));
  const callbackConfig = JSON.stringify({ ...rule, urlField: 'hook', resultPath: 'out' });
  const { task, callbackUrl, signalToken } = await app.create(
    `{"targetUrl":"${provider.url}","payload":{"n":1.0},"callbackConfig":${callbackConfig}}`,
  );
  await app.reaches(task.id, 'waiting');
  expect(provider.calls[0].body).toBe(`{"n":1.0,"hook":"${callbackUrl}"}`);

  const send = async (body) => {
    const { status, json } = await request('POST', callbackUrl, body);
    return [status, json.task?.status];
  };
  const done = { job: { state: 'done' }, out: ['a.mp4', callbackUrl] };
  expect([await send({ job: { state: 'busy' } }), await send('{"job":')]).toEqual([
    [200, 'waiting'],
    [400, undefined],
  ]);
  expect([await send(done), await send(done), await send({ job: { state: 'busy' } })]).toEqual(
    Array(3).fill([200, 'completed']),
  );
  expect(await send({ job: { state: 'broken' } })).toEqual([409, undefined]);
  const ended = await app.get(task.id);
  expect([JSON.parse(ended.result.body)[0], JSON.stringify(ended).includes(signalToken)]).toEqual(['a.mp4', false]);
});

test('a callback with a fail value fails the task', async () => {
  const { callbackUrl } = await app.create({
    targetUrl: (await target()).url,
    callbackConfig: { ...rule, errorPath: 'why' },
  });
  const { json } = await request('POST', callbackUrl, { job: { state: 'broken' }, why: { code: 7 } });
  expect(json.task).toMatchObject({ status: 'failed', error: 'The provider reported "broken": {"code":7}' });
});

const FORM = { 'content-type': 'application/x-www-form-urlencoded' };
const XML = { 'content-type': 'text/xml' };
const accepted = (headers) => reply(202, '', headers);

async function waiting(fields) {
  const made = await app.create({ targetUrl: (await target()).url, ...fields });
  await app.reaches(made.task.id, 'waiting');
  return made;
}

test('a poll reads XML in its own charset, and the result keeps it whole', async () => {
  const done = '<?xml version="1.0" encoding="ISO-8859-1"?><job><state>Done</state><by>Zoë</by></job>';
  const provider = await target(
    reply(200, '<job><id>007</id></job>', XML),
    reply(200, Buffer.from(done, 'latin1'), XML),
  );
  const { result } = await poll(provider);
  expect([provider.calls[1].path, result.body, result.bodyEncoding]).toEqual(['/jobs/007', done, undefined]);
});

test.each([200, 404])("doneStatusCodes ends polling on a %d, and the call's Retry-After delays it", async (code) => {
  const provider = await target(accepted({ location: '/ops/1', 'retry-after': '0.4' }), accepted(), reply(code));
  const pollConfig = { urlTemplate: '{startResult.headers.location}', interval: 0.01, doneStatusCodes: [code] };
  const task = await app.run({ targetUrl: provider.url, pollConfig });
  expect([task.status, task.result.statusCode, provider.calls.length]).toEqual(['completed', code, 3]);
  expect(provider.calls[1].at - provider.calls[0].at).toBeGreaterThan(390);
});

test("the result's URL can come from the last poll", async () => {
  const provider = await target(started, state('done', { file: 'out/a b' }), reply(200, 'the file'));
  const resultUrlTemplate = `${provider.origin}/{startResult.body.id}/{+pollResult.body.job.file}`;
  const task = await poll(provider, { resultUrlTemplate });
  expect([task.result.body, provider.calls[2].path]).toEqual(['the file', '/j%2F1/out/a%20b']);

  const lacking = await poll(await target(started, state('done')), { resultUrlTemplate });
  expect([lacking.status, lacking.error]).toEqual(['failed', expect.stringContaining('{pollResult.body.job.file}')]);
});

test.each([
  [[state('busy', { percent: 40 }), reply(503)], /"busy"/, { value: { job: { state: 'busy', percent: 40 } } }],
  [[reply(503)], /last poll failed.*503/, null],
  [[reply(200, 'Working')], /refused: The body is not JSON/, null],
])('polling that runs out says what it last heard (%#)', async (steps, error, progress) => {
  const task = await poll(await target(started, ...steps), { maxDuration: 1.5, interval: 0.3 }, { maxHoldTime: 0 });
  expect(task).toMatchObject({ status: 'timeout', error: expect.stringMatching(error), progress });
});

test('a wait that runs out names the last message that was refused, or that the rule could not place', async () => {
  const cases = [
    ['callbackUrl', '<job>', /refused: The body's XML cannot be read/],
    ['callbackUrl', { status: 'done' }, /no status at job\.state/],
    ['callbackUrl', { job: { state: 'finished' } }, /last status heard was "finished"/],
    ['signalUrl', { status: 'ok' }, /refused: status must be one of/],
  ];
  await Promise.all(
    cases.map(async ([url, body, error]) => {
      const made = await app.create({ targetUrl: (await target()).url, callbackConfig: rule, maxWaitTime: 1.5 });
      await request('POST', made[url], body);
      expect((await app.reaches(made.task.id, 'timeout')).error).toMatch(error);
    }),
  );
});

test('a signal reports progress of up to 16 KiB, which ends nothing', async () => {
  const { task, signalUrl } = await waiting({ waitForSignal: true });
  const send = (body) => request('POST', signalUrl, body);
  expect((await send('{"status":"progress","result":{"rows":9007199254740993123}}')).json.task.status).toBe('waiting');
  expect((await send({ status: 'progress', result: 'x'.repeat(2 ** 14) })).status).toBe(413);
  expect((await send({ status: 'completed' })).status).toBe(200);
  expect((await send({ status: 'progress', result: 'late' })).json.task.status).toBe('completed');
  const { text } = await app.api('GET', `/v1/tasks/${task.id}`);
  expect(text).toContain('"progress":{"value":{"rows":9007199254740993123},"at":"');
});

test("a callback's result keeps its content type, and its URL can go in the query of a GET", async () => {
  const provider = await target();
  const fields = { targetUrl: `${provider.url}?a=1`, method: 'GET', callbackConfig: { ...rule, urlParam: 'cb' } };
  const { task, callbackUrl, signalToken } = await waiting(fields);
  expect(provider.calls[0].path).toBe(`/work?a=1&cb=${encodeURIComponent(callbackUrl)}`);
  await request('POST', callbackUrl, `job[state]=sent&url=${encodeURIComponent(callbackUrl)}`, FORM);
  await request('POST', callbackUrl, 'job[state]=done', FORM);
  const ended = await app.get(task.id);
  expect(ended).toMatchObject({
    result: { headers: FORM, body: 'job[state]=done' },
    progress: { value: { job: { state: 'sent' } } },
  });
  expect(JSON.stringify(ended)).not.toContain(signalToken);
});

async function pollingSlowly(callbackConfig, provider) {
  const pollConfig = { ...rule, urlTemplate: provider.url, interval: 500 };
  const made = await app.create({ targetUrl: provider.url, pollConfig, callbackConfig });
  await app.reaches(made.task.id, 'polling');
  return made;
}

test('with no rule, a callback only prompts a poll, whatever it says', async () => {
  const provider = await target(started, state('busy'), state('broken'));
  const { task, callbackUrl } = await pollingSlowly({ urlField: 'hook' }, provider);
  expect((await request('POST', callbackUrl)).status).toBe(200);
  await provider.called(2);
  await request('POST', callbackUrl, { job: { state: 'done' } });
  expect((await app.reaches(task.id, 'failed')).error).toContain('broken');
});

test('with a rule, a callback or a poll ends the task, and the later one changes nothing', async () => {
  const provider = await target(started);
  const first = await pollingSlowly(rule, provider);
  const done = { job: { state: 'done' }, by: 'callback' };
  expect([(await request('POST', first.callbackUrl, done)).json.task.status, provider.calls.length]).toEqual([
    'completed',
    1,
  ]);

  const { url } = await target(started, state('done'));
  const pollConfig = { ...rule, urlTemplate: url, interval: 0.01 };
  const { task, callbackUrl } = await app.create({ targetUrl: url, pollConfig, callbackConfig: rule });
  const { result } = await app.reaches(task.id, 'completed');
  const [agrees, differs] = [
    await request('POST', callbackUrl, done),
    await request('POST', callbackUrl, { job: { state: 'broken' } }),
  ];
  expect([agrees.status, agrees.json.task.result, differs.status]).toEqual([200, result, 410]);
});

test("the call's own answer fails the task as a decline, which a replay leaves out", async () => {
  const provider = await target(state('broken'), state('busy'));
  const fields = { targetUrl: provider.url, responseConfig: { statusPath: 'job.state', failValues: ['broken'] } };
  const [declined, other] = [await app.run(fields), await app.run(fields)];
  expect([declined.status, declined.attempts.length, other.status]).toEqual(['failed', 1, 'completed']);
  const { replay } = (await app.api('POST', '/v1/replays', { route: declined.route, dryRun: true })).json;
  expect(replay).toMatchObject({ total: 0, leftOut: { declined: 1 } });
});

test("the call's own answer completes a task that would poll, and is not trusted if it was cut", async () => {
  const provider = await target(state('done', { out: [1] }));
  const task = await poll(provider, {}, { responseConfig: { ...rule, resultPath: 'job.out' } });
  expect([task.status, task.result.body, provider.calls.length]).toEqual(['completed', '[1]', 1]);
  const cut = await app.run({ targetUrl: provider.url, responseConfig: rule, maxResponseBytes: 5 });
  expect([cut.status, cut.error]).toEqual(['failed', expect.stringContaining('maxResponseBytes')]);
});

test('a multipart callback that comes again, with a new boundary, is a repeat', async () => {
  const { callbackUrl } = await waiting({ callbackConfig: { ...rule, statusPath: 'json.state' } });
  const send = async (json) => {
    const body = new FormData();
    body.set('json', JSON.stringify(json));
    return (await fetch(callbackUrl, { method: 'POST', body })).status;
  };
  const done = { state: 'done' };
  expect([await send(done), await send(done), await send({ ...done, id: 2 })]).toEqual([200, 200, 409]);
});

test('templates read a location with its key, which the task does not show', async () => {
  const provider = await target(
    accepted({ location: '/ops?code=hushhush-1' }),
    reply(201, '', { location: '/out?sig=hushhush-2' }),
    reply(),
  );
  const [urlTemplate, resultUrlTemplate] = ['{startResult.headers.location}', '{pollResult.headers.location}'];
  const pollConfig = { urlTemplate, resultUrlTemplate, interval: 0.01, doneStatusCodes: [201] };
  const task = await app.run({ targetUrl: provider.url, pollConfig });
  expect(provider.calls.map(({ path }) => path)).toEqual(['/work', '/ops?code=hushhush-1', '/out?sig=hushhush-2']);
  expect(JSON.stringify(task)).not.toContain('hushhush');
});
