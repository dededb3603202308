import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { cleanUp } from '../../../test/support/cleanup.ts';
import { startRedis } from '../../../test/support/redis.ts';
import { type Service, startService } from '../../../test/support/service.ts';
import { hang, reply, target } from '../../../test/support/target.ts';
import { until } from '../../../test/support/wait.ts';

const QUEUE = '/dashboard/api/queues/tasks';

let service: Service;
let board: Service;

beforeAll(async () => {
  const redis = await startRedis();
  const env = { HOLDLINE_SHARDS: '3' };
  service = await startService(redis, { role: 'ingress,worker', env });
  board = await startService(redis, { role: 'dashboard', env });
});
afterAll(cleanUp);

const list = (query: string) => board.api('GET', `/dashboard/api/queues?activeQueue=tasks&${query}`);
const jobOf = async (id: string) => (await board.api('GET', `${QUEUE}/${id}`)).json.job;

async function listed(tab: string, id: string) {
  const [queue] = (await list(`status=${tab}&jobsPerPage=100`)).json.queues;
  expect(queue.counts[tab]).toBe(queue.jobs.length);
  return queue.jobs.find((job) => job.id === id);
}

async function taskIn(status, step, fields = {}) {
  const { task } = await service.create({ targetUrl: (await target(step)).url, ...fields });
  return service.reaches(task.id, status);
}

describe('what the board shows', () => {
  test('an ended task as the API knows it, with its attempts, result and webhook', async () => {
    const [work, hook] = [await target(reply(503), reply(200, 'done')), await target()];
    const { id } = await service.run({
      targetUrl: work.url,
      payload: { n: 1 },
      retryDelay: 0,
      onCompleteUrl: hook.url,
    });
    await until('the webhook', async () => (await service.get(id)).webhook?.status === 'delivered');

    const job = await listed('completed', id);
    expect({ ...job.data, result: job.returnValue }).toEqual(await service.get(id));
    expect(job.name).toBe(`completed · POST ${work.url} · webhook delivered`);
    expect((await board.api('GET', `${QUEUE}/${id}/logs`)).json).toEqual([
      expect.stringContaining('created'),
      expect.stringContaining('attempt 1: http_error, HTTP 503'),
      expect.stringContaining('attempt 2: success, HTTP 200'),
      expect.stringContaining('completed'),
      'Webhook delivered (tries: 1)',
    ]);
  });

  test('the history of a task with a text body', async () => {
    const { id } = await taskIn('completed', reply(), { body: 'a=1' });
    expect((await board.api('GET', `${QUEUE}/${id}/logs`)).json).toContainEqual(expect.stringContaining('attempt 1'));
  });

  test('no time at all, and not decades, for a task that ended without a call; and the way to the console', async () => {
    const { id } = await taskIn('delayed', reply(), { delay: 600 });
    await service.api('POST', `/v1/tasks/${id}/cancel`);
    const { processedOn, finishedOn, externalUrl } = await jobOf(id);
    expect([processedOn, externalUrl.href]).toEqual([finishedOn, `/dashboard/tasks/${id}`]);
  });

  test('when a wait runs out', async () => {
    const task = await taskIn('waiting', reply(), { waitForSignal: true });
    expect((await listed('waiting-children', task.id)).name).toContain(`waiting until ${task.waitExpiresAt}`);
  });

  test('when a retry is due', async () => {
    const task = await taskIn('delayed', reply(503), { retryDelay: 600 });
    const job = await listed('delayed', task.id);
    expect(job.name).toContain(`retry due ${task.nextAttemptAt}`);
    expect(job.timestamp + job.delay).toBe(Date.parse(task.nextAttemptAt));
  });

  test('the true status and the error of a task that timed out', async () => {
    const task = await taskIn('timeout', reply(), { waitForSignal: true, maxWaitTime: 0.05 });
    expect(await listed('failed', task.id)).toMatchObject({ data: { status: 'timeout' }, failedReason: task.error });
  });

  test('pages, newest first across shards', async () => {
    const targetUrl = (await target()).url;
    const ids = [];
    for (let count = 0; count < 4; count++) ids.unshift((await service.create({ targetUrl, delay: 600 })).task.id);
    const page = async (number) => (await list(`status=delayed&jobsPerPage=2&page=${number}`)).json.queues[0].jobs;
    expect([...(await page(1)), ...(await page(2))].map(({ id }) => id)).toEqual(ids);
  });

  test('no credential and no signal token', async () => {
    const work = await target((response, call) =>
      reply(200, `${call.headers['holdline-signal-url']}`, { 'set-cookie': 'hushhush' })(response, call),
    );
    const { task, signalToken } = await service.create({
      targetUrl: `${work.url.replace('//', '//user:hushhush@')}?api_key=hushhush`,
      headers: { 'x-secret': 'hushhush' },
      waitForSignal: true,
    });
    await service.reaches(task.id, 'waiting');
    for (const path of ['/dashboard/api/queues?activeQueue=tasks', `${QUEUE}/${task.id}`]) {
      const { text } = await board.api('GET', path);
      expect(text).toContain(task.id);
      expect(text).not.toContain('hushhush');
      expect(text).not.toContain(signalToken);
    }
  });

  test('a long number with all its digits', async () => {
    const payload = '{"id":1234567890123456789,"price":1.50,"huge":1e999,"note":"\\"1234567890123456789"}';
    const { id } = await service.run(`{"targetUrl":"${(await target()).url}","payload":${payload}}`);
    const shown = { id: '1234567890123456789', price: 1.5, huge: '1e999', note: '"1234567890123456789' };
    expect((await jobOf(id)).data.payload).toEqual(shown);
  });

  test('only the start of a huge payload or result', async () => {
    const huge = 'x'.repeat(400_000);
    const task = await taskIn('completed', reply(200, huge), { payload: [huge], metadata: { huge } });
    const [inList, alone] = [await listed('completed', task.id), await jobOf(task.id)];
    expect(JSON.stringify(inList).length).toBeLessThan(10_000);
    expect(inList.returnValue).toContain('too large for a list');
    expect(JSON.stringify(alone).length).toBeLessThan(200_000);
    expect(alone.returnValue).toMatchObject({ statusCode: 200, body: expect.stringMatching(/^xxx.*\[cut;/) });
  });

  test.each(['page=0', 'status=odd', 'status=failed&page=99999999'])('a 400 for %s', async (query) => {
    expect((await list(query)).status).toBe(400);
  });

  test('a 4xx for a bad queue name or id', async () => {
    expect((await board.api('GET', '/dashboard/api/queues?activeQueue=%25')).status).toBe(400);
    expect((await board.api('GET', `${QUEUE}/nothing`)).status).toBe(404);
  });
});

describe('the buttons', () => {
  test('retry makes one new task with the same Idempotency-Key, whose signal goes to the ingress', async () => {
    const work = await target(reply(400), reply());
    const { id } = await service.run({ targetUrl: work.url, waitForSignal: true });
    const presses = await Promise.all([1, 2].map(() => board.api('PUT', `${QUEUE}/${id}/retry`)));
    expect(presses.map(({ status }) => status)).toEqual([204, 204]);

    await service.reaches((await service.get(id)).retriedAs, 'waiting');
    expect(work.calls.map(({ headers }) => headers['idempotency-key'])).toEqual([id, id]);
    expect(work.calls[1].headers['holdline-signal-url']).toContain(service.url);
  });

  test('clean cancels a task and keeps it', async () => {
    const task = await taskIn('processing', hang);
    expect((await board.api('PUT', `${QUEUE}/${task.id}/clean`)).status).toBe(204);
    expect((await service.get(task.id)).status).toBe('cancelled');
  });

  test.each(['retry', 'clean'])('%s leaves a completed task alone', async (button) => {
    const task = await taskIn('completed', reply());
    expect((await board.api('PUT', `${QUEUE}/${task.id}/${button}`)).status).toBe(409);
    expect(await service.get(task.id)).toEqual(task);
  });

  test('all the others are refused, and change nothing', async () => {
    const tasks = [await taskIn('failed', reply(400)), await taskIn('delayed', reply(), { delay: 600 })];
    const { id } = tasks[1];
    const presses = {
      PUT: ['retry/failed', 'clean/failed', 'promote', 'pause', 'empty', 'obliterate', `${id}/promote`],
      PATCH: [`${id}/update-data`, `${id}/delay`, `${id}/priority`],
      POST: ['add'],
    };
    for (const [method, paths] of Object.entries(presses)) {
      for (const path of paths) {
        expect([path, (await board.api(method, `${QUEUE}/${path}`, {})).json.code]).toEqual([path, 'not_supported']);
      }
    }
    expect(await Promise.all(tasks.map((task) => service.get(task.id)))).toEqual(tasks);
  });
});
