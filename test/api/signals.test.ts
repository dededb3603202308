import { expect, test } from '@jest/globals';
import { request } from '../support/http.ts';
import { startRedis } from '../support/redis.ts';
import { startService } from '../support/service.ts';
import { hang, reply, target } from '../support/target.ts';
import { times, until } from '../support/wait.ts';
import { sharedService } from './shared-service.ts';

const app = sharedService();
const DONE = { status: 'completed' };

async function waiting(fields) {
  const created = await app.create({ targetUrl: (await target()).url, waitForSignal: true, ...fields });
  return { ...created, task: await app.reaches(created.task.id, 'waiting') };
}

test('a signal ends a waiting task once, and its sender is not shown the request', async () => {
  const [work, hook] = [await target(reply(500), reply(202, 'started')), await target()];
  const { task, signalToken, signalUrl } = await waiting({
    targetUrl: work.url,
    retryDelay: 0,
    payload: 'private',
    onCompleteUrl: hook.url,
  });
  expect(task).toMatchObject({
    result: null,
    response: { statusCode: 202, body: 'started' },
    waitExpiresAt: expect.any(String),
  });
  expect(work.calls.map(({ headers }) => headers['holdline-signal-url'])).toEqual([signalUrl, signalUrl]);

  const answer = await app.signal(signalToken, '{"status":"completed","result":{"ref":9007199254740993777,"ok":true}}');
  expect(Object.keys(answer.json.task).sort()).toEqual([
    'completedAt',
    'createdAt',
    'error',
    'id',
    'result',
    'startedAt',
    'status',
    'waitExpiresAt',
  ]);
  expect((await hook.called())[0].body).toContain('"result":{"ref":9007199254740993777,"ok":true}');

  expect(
    (await app.signal(signalToken, '{"result": {"ok": true, "ref": 9007199254740993777}, "status": "Completed"}')).text,
  ).toBe(answer.text);
  expect(
    (await app.signal(signalToken, '{"status":"completed","result":{"ref":9007199254740993778,"ok":true}}')).status,
  ).toBe(409);
  await until('the webhook to be marked', async () => (await app.get(task.id)).webhook.status === 'delivered');
  expect((await app.get(task.id)).webhook.attempts).toBe(1);
});

test('a failure has a sentence, with or without one in the signal', async () => {
  const errorOf = async (signal) => (await app.signal((await waiting()).signalToken, signal)).json.task.error;
  expect(await errorOf({ status: 'failed', error: 'Blurred.' })).toBe('Blurred.');
  expect(await errorOf({ status: 'failed' })).toBe('The signal reported a failure.');
});

test('a wrong token, a GET or a signal with no status ends nothing', async () => {
  const { task, signalToken, signalUrl } = await waiting();
  const plain = await app.run({ targetUrl: (await target()).url });
  for (const token of ['bogus', task.id, `${signalToken}0`, task.id + '0'.repeat(32), plain.id]) {
    expect((await app.signal(token, DONE)).status).toBe(404);
  }
  expect([(await request('GET', signalUrl)).status, (await app.signal(signalToken, {})).status]).toEqual([405, 400]);
  expect((await app.api('POST', `/v1/tasks/${plain.id}/signal`, DONE)).status).toBe(409);
  expect((await app.api('POST', `/v1/tasks/${task.id}/signal`, DONE)).json.task.status).toBe('completed');
});

test('a signal before the call or between retries stops any further call', async () => {
  const work = await target(reply(500));
  for (const [fields, attempts] of [
    [{ delay: 600 }, 0],
    [{ retryDelay: 600 }, 1],
  ]) {
    const { task, signalToken } = await app.create({ targetUrl: work.url, waitForSignal: true, ...fields });
    await app.reaches(task.id, 'delayed');
    await app.signal(signalToken, DONE);
    expect(await app.get(task.id)).toMatchObject({
      status: 'completed',
      result: null,
      nextAttemptAt: null,
      attempts: { length: attempts },
    });
  }
});

test("a signal during the call ends the task now; the call runs to its end and keeps its queue's turn", async () => {
  const [work, next] = [await target(hang), await target()];
  const { task, signalToken } = await app.create({ targetUrl: work.url, waitForSignal: true, queue: 'early' });
  const follower = (await app.create({ targetUrl: next.url, queue: 'early' })).task;
  const [call] = await work.called();
  expect((await app.signal(signalToken, { status: 'failed', result: 'no' })).json.task.status).toBe('failed');
  expect((await app.get(follower.id)).status).toBe('pending');
  call.response.writeHead(500).end();
  await next.called();
  expect(await app.get(task.id)).toMatchObject({ status: 'failed', result: 'no', attempts: [{ statusCode: 500 }] });
});

test('a wait that runs out is announced, and the first late signal is kept', async () => {
  const hook = await target();
  const { task, signalToken } = await app.create({
    targetUrl: (await target()).url,
    waitForSignal: true,
    maxWaitTime: 0.3,
    onCompleteUrl: hook.url,
  });
  expect((await hook.called())[0].json).toMatchObject({
    event: 'task.timeout',
    task: { error: 'No signal came within maxWaitTime.' },
  });
  for (const result of ['paid late', 'again'])
    expect((await app.signal(signalToken, { ...DONE, result })).status).toBe(410);
  expect(await app.get(task.id)).toMatchObject({
    status: 'timeout',
    result: null,
    lateSignal: { status: 'completed', result: 'paid late' },
  });
});

test('signals that race the deadline agree with their webhooks', async () => {
  const [work, hook] = [await target(), await target()];
  const said = new Map();
  await Promise.all(
    times(60, async (index) => {
      const body = {
        targetUrl: work.url,
        waitForSignal: true,
        maxWaitTime: 0.001 + index / 1000,
        onCompleteUrl: hook.url,
      };
      const { task, signalToken } = (await app.api('POST', '/v1/tasks?wait=30', body)).json;
      said.set(task.id, { 200: 'completed', 410: 'timeout' }[(await app.signal(signalToken, DONE)).status]);
    }),
  );
  expect(new Map((await hook.called(60)).map(({ json }) => [json.task.id, json.task.status]))).toEqual(said);
});

test('a wait runs out, and is announced, with every call slot taken', async () => {
  const busy = await startService(await startRedis(), { env: { HOLDLINE_WORKER_CONCURRENCY: '2' } });
  const hook = await target();
  const body = { targetUrl: (await target()).url, waitForSignal: true, maxWaitTime: 2, onCompleteUrl: hook.url };
  await busy.api('POST', '/v1/tasks?wait=30', body);
  const hanging = await Promise.all(times(3, () => target(hang)));
  for (const { url } of hanging) await busy.create({ targetUrl: url, timeout: 600 });
  expect((await hook.called())[0].json.event).toBe('task.timeout');
  await hanging[1].called();
  expect(hanging.map(({ calls }) => calls.length)).toEqual([1, 1, 0]);
  hanging[0].calls[0].response.end();
  await hanging[2].called();
});
