import { afterAll, beforeAll, beforeEach, describe, expect, test } from '@jest/globals';
import { Queue } from 'bullmq';
import { cleanUp } from '../../../test/support/cleanup.ts';
import { times } from '../../../test/support/wait.ts';
import { BASE_SPEC } from '../src/spec.ts';
import { termsFor } from '../src/terms.ts';
import { Rig } from './rig.ts';

let rig: Rig;
beforeAll(async () => {
  rig = await Rig.start();
});
beforeEach(() => rig.reset());
afterAll(cleanUp);

const createMany = (count, state, more) => Promise.all(times(count, () => rig.create(state, more)));
const idsOf = (tasks) => tasks.map(({ id }) => id);
const setQueue = (settings, paused) => rig.run('changeQueue', { name: 'q', settings, paused });
const setLimits = (routeConcurrency) =>
  rig.run('heartbeat', { id: 'w', limits: { routeConcurrency, concurrency: 20_000 }, calls: 0, shards: 1 });
const limiter = async (name) => JSON.parse(await rig.client.hget(rig.key('limiters'), name));

/** Completes the calls one claim at a time, and gives the ids of each claim. */
async function workOff() {
  const rounds = [];
  for (let claimed = await rig.claimAll(); claimed.length > 0; claimed = await rig.claimAll()) {
    rounds.push(idsOf(claimed));
    await Promise.all(claimed.map((request) => rig.complete(request)));
  }
  return rounds;
}

test('a worker without the lock claims nothing', async () => {
  await rig.create();
  const reply = await rig.run('claim', { ...rig.claimArgs('call', 1), lock: 'stale' });
  expect(reply).toEqual({ result: { lost: true, more: false }, tasks: [] });
});

test('a ready request is announced to the lease that last took one, or else to all', async () => {
  const announced = () => new Promise((resolve) => rig.engine.notifications.onReady(rig.shard.prefix, 'call', resolve));
  expect((await Promise.all([announced(), rig.create()]))[0]).toBe('');
  await rig.claimAll();

  await rig.create();
  await rig.client.set(rig.key('call:a-later-one:lock'), 'lock');
  rig.now++;
  await rig.run('claim', { ...rig.claimArgs('call', 1), lease: 'a-later-one' });
  // Its answer follows all that was published before.
  await rig.engine.notifications.subscribe();
  expect((await Promise.all([announced(), rig.create()]))[0]).toBe('a-later-one');
});

test('half of a surrogate pair in one operation does not break its batch', async () => {
  const signal = { id: await rig.create(), nonce: 'n', view: 'state', status: 'failed', error: '\ud800 \\ud800 🙂' };
  expect((await rig.run('signal', signal)).tasks[0].state.error).toBe('\ufffd \\ud800 🙂');
});

test("the script's job is what BullMQ's own queue.add writes", async () => {
  const read = async (queue, id) => {
    const { timestamp: _, opts, ...job } = await rig.client.hgetall(`${queue}:${id}`);
    const [waiting, markers] = [
      await rig.client.lrange(`${queue}:wait`, 0, -1),
      await rig.client.zrange(`${queue}:marker`, 0, -1),
    ];
    return { ...job, opts: JSON.parse(opts), waiting, markers };
  };
  await rig.create();
  const queue = new Queue('call', { connection: rig.client, prefix: 'reference' });
  const { id } = await queue.add('run', {});
  await queue.close();
  expect(await read(rig.key('call'), id)).toEqual(await read('reference:call', id));
});

describe('a lowered limit holds for every call that starts after it', () => {
  test.each([
    ['ready', { concurrency: 50 }, 0],
    ['behind the rate limit', { concurrency: 50, rateLimit: { max: 1, per: 60 } }, 1],
  ])("of a queue whose tasks are %s, in the queue's order", async (_where, settings, started) => {
    await setQueue(settings);
    const ids = await createMany(60, { queue: 'q' });
    if (started) await workOff();
    await setQueue({ concurrency: 1 });
    expect(await workOff()).toEqual(ids.slice(started).map((id) => [id]));
  });

  test('of a queue whose tasks are between attempts', async () => {
    await setQueue({ concurrency: 3 });
    const ids = await createMany(3, { queue: 'q' });
    for (const [index, { proof }] of (await rig.claimAll()).entries()) {
      await rig.run('finishCall', {
        ...proof,
        status: 'delayed',
        pauseMs: 30 - index,
        attempt: { outcome: 'timeout' },
      });
    }
    await setQueue({});
    rig.now += 30;
    await rig.fireTimers();
    expect(await workOff()).toEqual(ids.map((id) => [id]));
  });

  test('of a route', async () => {
    await createMany(6);
    await setLimits(2);
    expect((await workOff()).map((ids) => ids.length)).toEqual([2, 2, 2]);
  });
});

describe('a large backlog is admitted in bounded steps, with no help from a finishing call', () => {
  const expectSteps = async (name, total) => {
    expect((await limiter(name)).admitted).toBeLessThan(1000);
    await rig.fireTimers();
    expect(await limiter(name)).toEqual({ admitted: total, backlog: 0 });
  };

  test.each([
    ['resumed', [{ concurrency: 10_000 }, true], [undefined, false]],
    ['given a higher limit', [{}], [{ concurrency: 10_000 }]],
  ])('when its queue is %s', async (_what, before, after) => {
    await setQueue(...before);
    await createMany(3000, { queue: 'q' });
    await setQueue(...after);
    await expectSteps('queue q', 3000);
  });

  test('when the limit of routes is raised', async () => {
    await createMany(3000);
    await setLimits(5000);
    await expectSteps('call route http://a/work', 3000);
  });
});

test("a queue's tasks that fall due at the same instant keep their order", async () => {
  await setQueue({ concurrency: 10_000 });
  await setLimits(10_000);
  // The later a task is accepted, the earlier its id, as when the ingresses' clocks differ.
  const requests = times(6000, () => rig.createArgs({ queue: 'q' }, { notBefore: rig.now + 1000 })).reverse();
  await Promise.all(requests.map((args) => rig.run('create', args)));
  rig.now += 1000;
  await rig.fireTimers();
  expect(idsOf(await rig.claimAll())).toEqual(idsOf(requests));
});

test("a crowd of timers does not keep another origin's waiting", async () => {
  await createMany(2000, {}, { delayMs: 1000 });
  const id = await rig.create({ route: 'http://b/work' }, { delayMs: 1001 });
  rig.now += 1001;
  await rig.run('fireTimers');
  expect((await rig.state(id)).status).toBe('pending');
});

test('the worker that has been alive longest leads, until it stops or falls silent', async () => {
  const leads = async (id) =>
    (await rig.run('heartbeat', { id, limits: rig.limits, calls: 0, shards: 1 })).result.isLeader;
  expect(await leads('z')).toBe(true);
  rig.now += 6000;
  expect([await leads('a'), await leads('b')]).toEqual([false, false]);
  rig.now += 6000;
  expect([await leads('b'), await leads('a'), await leads('z')]).toEqual([false, true, false]);
  await rig.run('signOff', { id: 'a' });
  expect([await leads('z'), await leads('b')]).toEqual([false, true]);
});

describe('reads are bounded', () => {
  test("a batch's reply leaves out large texts, which are then fetched whole", async () => {
    const body = 'x'.repeat(400_000);
    const ids = await createMany(10, {}, { body });
    const reply = await rig.run('read', { ids, view: 'all' });
    expect([reply.tasks.length, reply.oversized.length]).toEqual([0, 10]);
    const tasks = await rig.engine.reader.tasksOf([reply], 'all');
    expect(tasks.map((task) => [task.id, task.body === body])).toEqual(ids.map((id) => [id, true]));
  });

  test('with two common filters, a page comes back short, and its position goes on from there', async () => {
    const inQueue = (queue, route) => ({ queue, route, terms: termsFor(route, { ...BASE_SPEC, queue }) });
    const wanted = await createMany(30, inQueue('q', 'http://a/x'));
    await createMany(5600, inQueue('q', 'http://a/y'));
    await createMany(5600, inQueue('r', 'http://a/x'));
    const query = { queue: 'q', route: 'http://a/x' };
    const first = await rig.engine.lister.list(query, 5, { skip: 10 });
    expect([first.tasks, first.next.skip]).toEqual([[], 10]);
    const second = await rig.engine.lister.list(query, 5, first.next);
    expect(idsOf(second.tasks)).toEqual(wanted.reverse().slice(10, 15));
  });

  test('a deep offset is reached in several scans', async () => {
    const ids = (await createMany(3000)).reverse();
    const { tasks, total } = await rig.engine.lister.list({}, 3, { skip: 2600 });
    expect([idsOf(tasks), total]).toEqual([ids.slice(2600, 2603), 3000]);
  });
});

test('a task is kept as long as its retry, however long the chain', async () => {
  const ids = [];
  for (let n = 0; n < 4; n++) {
    ids.push(await rig.create({ retryOf: ids.at(-1) }, { keepsToken: true }));
    await rig.run('cancel', { id: ids.at(-1), nonce: `${n}`, view: 'state' });
    rig.now += 1000;
  }
  const keptAfter = async (retentionMs) => {
    await rig.retain(retentionMs);
    return (await rig.run('read', { ids, view: 'state' })).tasks.length;
  };
  expect(await keptAfter(1500)).toBe(4);
  rig.now += 500;
  expect(await keptAfter(1500)).toBe(0);
});

test("a replay retries only a queue's oldest task, none once it is stopped, and leaves nothing behind", async () => {
  const id = 'replay';
  const tasks = [];
  for (const nonce of ['a', 'b', 'c']) {
    tasks.push({ id: await rig.create({ queue: 'q' }), queue: 'q' });
    await rig.run('cancel', { id: tasks.at(-1).id, nonce, view: 'state' });
  }
  const twice = (name, args) => Promise.all([rig.run(name, args), rig.run(name, args)]);
  const retry = async (index) => {
    const [first] = await twice('create', rig.createArgs({ queue: 'q', retryOf: tasks[index].id, replay: id }));
    return first.result.refused;
  };
  await twice('startReplay', { id, request: '{}', rate: 1, headers: '{}', mostActive: 1 });
  await twice('addToReplay', { id, after: '', tasks, leftOut: { declined: 1 } });
  expect([await retry(1), await retry(0), await retry(1)]).toEqual(['not_next', undefined, undefined]);
  await twice('changeReplay', { id, stop: true });
  expect(await retry(2)).toBe('not_next');
  const [replay] = (await rig.run('readReplays', { ids: [id] })).result.replays;
  expect(replay).toMatchObject({ total: 3, sent: 2, leftOut: { declined: 1 } });

  await twice('closeReplay', { id });
  const expired = async (retentionMs, mostKept) =>
    (await rig.run('listReplays', { newest: 0, retentionMs, mostKept })).result.expired;
  expect([await expired(1, 1), await expired(0, 1), await expired(1, 0)]).toEqual([[], [id], [id]]);
  await twice('closeReplay', { id, forget: true });
  expect(await rig.client.keys('*replay*')).toEqual([]);
});

test('a webhook that is claimed in the batch that made and signalled its task has the result', async () => {
  const args = rig.createArgs({ webhookRoute: 'http://a/done' });
  const signal = { id: args.id, nonce: 'n', view: 'state', status: 'completed', result: '"paid"' };
  const replies = await Promise.all([
    rig.run('create', args),
    rig.run('signal', signal),
    rig.run('claim', rig.claimArgs('webhook', 1)),
  ]);
  expect(replies[2].tasks.map(({ result }) => result)).toEqual(['"paid"']);
});

describe('while a receiver is down', () => {
  const owe = async (webhookRoute) =>
    rig.run('cancel', { id: await rig.create({ webhookRoute }), nonce: 'n', view: 'state' });
  const report = ({ proof }, sign) => rig.run('finishWebhook', { ...proof, status: 'pending', pauseMs: 600_000, sign });
  const goDown = (record) => rig.run('hear', { news: [{ event: 'down', record, isClear: true }] });

  test('a lone webhook probes at most 10 s apart, even after a day', async () => {
    await goDown('http://a/done route webhook');
    await owe('http://a/done');
    for (const stepMs of [...times(24, () => 3_000_000), 10_000, 10_000]) {
      rig.now += stepMs;
      await rig.fireTimers();
      const claimed = await rig.claimAll('webhook');
      expect(claimed).toHaveLength(1);
      await report(claimed[0], 'unavailable');
    }
  });

  test('a route of it that answers with a 4xx keeps its pauses', async () => {
    for (const route of ['http://a/other', 'http://a/done']) await owe(route);
    const [other, done] = await rig.claimAll('webhook');
    await report(other, 'unavailable');
    await report(done, undefined);
    await goDown('http://a origin webhook');
    await owe('http://a/done');
    await report((await rig.claimAll('webhook'))[0], undefined);
    expect(await rig.claimAll('webhook')).toEqual([]);
  });
});

test('a resume that is sent twice still ramps up', async () => {
  await rig.run('hear', { news: [{ event: 'down', record: 'http://a/work route call' }] });
  await createMany(50);
  for (const _ of [1, 2]) await rig.run('resumeDestination', { url: 'http://a/work' });
  expect(await rig.claimAll()).toHaveLength(4);
});
