// Random operations, each possibly sent twice, against the model. The invariants are checked after every batch.
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { cleanUp } from '../../../test/support/cleanup.ts';
import { assertInvariants } from './invariants.ts';
import { MessageModel } from './message-model.ts';
import { KINDS, Rig } from './rig.ts';

const LIMITS = [
  { routeConcurrency: 2, concurrency: 6 },
  { routeConcurrency: 1, concurrency: 4 },
  { routeConcurrency: 3, concurrency: 8 },
];
const TIMINGS = [{}, {}, {}, { delayMs: 1000 }, { delayMs: 5000 }, { maxQueueMs: 1500 }, { maxTotalMs: 3000 }];
const SIGNS = ['unavailable', 'unavailable', 'timeout', 'error', 'limited', 'inconclusive', undefined];
const DESTINATIONS = ['http://a', 'http://a/x', 'http://a/done'];
const RECORDS = ['http://a/x route call', 'http://a origin call', 'http://a/done route webhook'];
const SETTINGS = [
  {},
  { concurrency: 3 },
  { concurrency: 2, maxLength: 2 },
  { concurrency: 3, rateLimit: { max: 2, per: 2 } },
];
const CALL_REPORTS = [
  { status: 'completed' },
  { status: 'failed', error: 'No.' },
  { status: 'delayed', pauseMs: 0 },
  { status: 'delayed', pauseMs: 1000 },
  { status: 'waiting', waitMs: 1500 },
  { status: 'polling', waitMs: 4000, pauseMs: 1000 },
];
const POLL_REPORTS = [{ status: 'completed' }, { status: 'polling', pauseMs: 0 }, { status: 'polling', pauseMs: 1000 }];
const WEBHOOK_REPORTS = [
  { status: 'delivered' },
  { status: 'pending', pauseMs: 0 },
  { status: 'pending', pauseMs: 1000 },
];
const FOLLOW_UPS = [undefined, undefined, { completed: true, timeout: true }, { failed: false, completed: true }];
const SCHEDULE = {
  id: 'schedule-00',
  name: 'tick',
  settings: { cron: '* * * * * *', timezone: 'UTC', overlap: 'skip', catchUp: 'all', jitterMs: 0 },
  spec: '{}',
};

let rig: Rig;
beforeAll(async () => {
  rig = await Rig.start(LIMITS[0]);
});
afterAll(cleanUp);

class Run {
  model = new MessageModel(rig, LIMITS[0]);
  /** Every claimed request, reported on or not, so that reports also come late and again. */
  claimed = [];
  commands = 0;

  /** Without trouble, nothing may be held but by a pause. */
  constructor(hasTrouble) {
    this.hasTrouble = hasTrouble;
    this.model.hasTrouble = hasTrouble;
  }

  /** Each turns a source of choices into an operation. */
  operations = {
    create: (pick) => {
      const state = {
        queue: pick([undefined, 'a', 'b']),
        route: pick(['http://a/x', 'http://a/y', 'http://b/x']),
        webhookRoute: pick([undefined, 'http://a/done', 'http://a/done']),
        priority: pick([undefined, 1, 9]),
        bytes: pick([undefined, undefined, undefined, 50_000]),
        terms: pick(['aaaaaaaaa', 'aaaaaaaaabbbbbbbbb']),
        maxHoldMs: pick([undefined, undefined, 0, 3000]),
        ...pick([{}, {}, {}, { key: 'key', fingerprint: pick(['one', 'two']) }]),
        group: pick([undefined, 'g', 'h']),
        followUps: pick(FOLLOW_UPS),
        provider: pick([undefined, 'p']),
      };
      if (state.followUps) state.providers = ['p', 'q'];
      state.replaceKey = pick([undefined, undefined, `${state.queue}`]);
      return ['create', rig.createArgs(state, { ...pick(TIMINGS), maxDelayMs: pick([undefined, 0, 1500]) })];
    },
    retry: (pick) => {
      const ended = this.model.where(({ status }) => ['failed', 'timeout', 'cancelled'].includes(status));
      const old = pick([...ended, ...ended, ...this.ownTasks().slice(-1)]);
      if (!old) return undefined;
      const { id: retryOf, queue, route, webhookRoute } = old;
      return [
        'create',
        rig.createArgs({ retryOf, queue, route, webhookRoute }, { keepsToken: pick([true, true, undefined]) }),
      ];
    },
    claim: (pick) => [
      'claim',
      { ...rig.claimArgs(pick(['call', ...KINDS]), pick([0, 1, 2, 9])), freeBytes: pick([1e6, 1e6, 1, 0]) },
    ],
    report: (pick) => this.claimed.length > 0 && this.report(pick(this.claimed.slice(-4)), pick),
    command: (pick) => {
      const args = {
        id: pick([...this.ownTasks().map(({ id }) => id), 'none']),
        nonce: `${++this.commands}`,
        view: 'state',
      };
      return pick([
        ['cancel', args],
        ['notify', args],
        [pick(['erase', 'deleteWebhook']), args],
        ['signal', { ...args, status: pick(['completed', 'failed']), byId: pick([true, false]) }],
      ]);
    },
    queue: (pick) => [
      'changeQueue',
      pick([
        { name: pick(['a', 'b']), paused: pick([true, false, false]) },
        { name: 'a', settings: pick([{}, { rateLimit: { max: 1, per: 1 } }]) },
        { name: 'b', settings: pick(SETTINGS) },
      ]),
    ],
    limits: (pick) => ['heartbeat', { id: 'worker', limits: pick(LIMITS), bytes: 200_000, calls: 0, shards: 1 }],
    pause: (pick) => [
      pick(['pauseDestination', 'resumeDestination', 'resumeDestination']),
      { url: pick(DESTINATIONS) },
    ],
    news: (pick) => {
      const news = pick([
        { event: pick(['down', 'down', 'up', 'cut']), record: pick(RECORDS) },
        { event: 'limited', record: 'http://a/x rate call ' },
      ]);
      return this.hasTrouble && ['hear', { news: [news] }];
    },
    schedule: (pick) =>
      pick([
        ['putSchedule', { ...SCHEDULE, providers: pick([[], ['q']]) }],
        ['pauseSchedule', { id: SCHEDULE.id, isPaused: pick([true, false]) }],
        pick([
          ['deleteSchedule', { id: SCHEDULE.id }],
          ['closeGroup', { name: 'g', check: 'check-00', isOwnShard: true }],
        ]),
      ]),
    timers: () => ['fireTimers', {}],
  };

  ownTasks() {
    return this.model.where(({ purpose }) => !purpose);
  }

  /** As a worker would, but it may make a task from a claim that has long been lost. */
  carryOut({ id, purpose, group, previous }, fencingToken, pick) {
    const step = purpose === 'schedule' ? { after: rig.now, at: rig.now, dueAt: rig.now + 1000 } : undefined;
    const message = { id, fencingToken, step };
    const origin = { message, isFollowUp: purpose === 'followUp', isCounted: Boolean(group) };
    const state = { group, queue: pick([undefined, 'b']), followUps: pick(FOLLOW_UPS) };
    const making = ['create', rig.createArgs(state, { origin })];
    const finishing = ['finishMessage', message];
    const isUnwanted = purpose === 'groupCheck' || previous?.isErased || this.isWindingDown;
    return pick(
      [
        isUnwanted ? finishing : making,
        previous ? making : finishing,
        ['finishWebhook', { id, fencingToken, status: 'pending', pauseMs: 0 }],
      ].filter((each) => purpose !== 'groupCheck' || each !== making),
    );
  }

  report({ kind, isPoll, id, fencingToken, message }, pick) {
    if (message) return this.carryOut(message, fencingToken, pick);
    const proof = { id, fencingToken, sign: this.hasTrouble ? pick(SIGNS) : undefined };
    if (kind === 'webhook') return ['finishWebhook', { ...proof, ...pick(WEBHOOK_REPORTS) }];
    if (isPoll) return ['finishCall', { ...proof, ...pick(POLL_REPORTS) }];
    return ['finishCall', { ...proof, attempt: { outcome: 'success' }, ...pick(CALL_REPORTS) }];
  }

  async send(batch) {
    const replies = await Promise.all(batch.map(([name, args]) => rig.run(name, args)));
    for (const [index, [name, args]] of batch.entries()) {
      this.model[name](args, replies[index]);
      for (const { id, state } of name === 'claim' ? replies[index].tasks : []) {
        this.claimed.push({
          id,
          kind: args.kind,
          fencingToken: args.fencingToken,
          isPoll: this.model.tasks.get(id).isPolling,
          message: state.purpose && this.model.tasks.get(id),
        });
      }
    }
    // Without a rate limit, a queue forgets its starts.
    for (const [name, { rateLimit }] of Object.entries(this.model.queues)) if (!rateLimit) this.model.starts[name] = [];
    const parts = (await rig.client.hvals(rig.key('groups'))).map((text) => JSON.parse(text));
    this.model.assertMatches(await assertInvariants(rig.client, rig.shard.prefix), parts);
    expect(rig.endings).toBe(this.model.endings);
    return replies;
  }

  /** Does all that a worker would do at this moment. */
  async catchUp() {
    for (let isBusy = true; isBusy;) {
      rig.nextTimerAt = Infinity;
      const [, ...claims] = await this.send([
        ['fireTimers', {}],
        ...KINDS.map((kind) => ['claim', rig.claimArgs(kind, 100)]),
      ]);
      isBusy = rig.nextTimerAt <= rig.now || claims.some(({ result }) => result.more);
    }
    this.model.assertNothingWaitsInVain();
  }

  /** Ends every task, delivers every webhook, and lets retention pass. */
  async windDown() {
    const cancels = this.ownTasks().map(({ id }) => ['cancel', { id, nonce: 'last', view: 'state' }]);
    cancels.push(['deleteSchedule', { id: SCHEDULE.id }]);
    this.isWindingDown = true;
    await this.send([...cancels, ...['a', 'b'].map((name) => ['changeQueue', { name, settings: {}, paused: false }])]);
    this.hasTrouble = false;
    for (const url of [...DESTINATIONS, 'http://b']) await this.send([['resumeDestination', { url }]]);
    do {
      await this.send(this.claimed.splice(0).map((request) => this.report(request, ([first]) => first)));
      rig.now += 1000;
      await this.catchUp();
    } while (this.claimed.length > 0);
    rig.now += 2 * 3_600_000;
    await this.catchUp();
    await Promise.all([rig.retain(0), rig.retain(0), rig.run('repair')]);
    rig.now += 1000;
    const { reviews } = (await rig.run('nextReviews', { done: [], most: 10 })).result;
    const { parts } = (await rig.run('listGroups', { after: '', count: 10 })).result;
    for (const part of parts) {
      expect(part.total).toBe(part.completed + part.failed + part.timeout + part.cancelled);
      expect(part.total === 0 || reviews.some(({ name }) => name === part.name)).toBe(true);
      await rig.run('dropGroup', { part });
    }
    await rig.run('nextReviews', { done: reviews, most: 0 });
  }
}

const step = fc.record({
  kind: fc.constantFrom(
    ...'create create create claim claim claim report report report command command retry retry queue limits timers pause news schedule claim report report'.split(
      ' ',
    ),
  ),
  choices: fc.array(fc.nat(1000), { minLength: 16, maxLength: 16 }),
  repeat: fc.constantFrom('never', 'never', 'in the batch', 'in the next'),
});
const round = fc.record({
  steps: fc.array(step, { minLength: 1, maxLength: 5 }),
  afterMs: fc.constantFrom(0, 0, 0, 500, 1000, 2500),
  catchesUp: fc.constantFrom(false, false, true),
});

async function play(rounds, hasTrouble) {
  await rig.reset();
  const run = new Run(hasTrouble);
  for (const { steps, afterMs, catchesUp } of rounds) {
    rig.now += afterMs;
    let batch = [];
    for (const { kind, choices, repeat } of steps) {
      let drawn = 0;
      const operation = run.operations[kind]((list) => list[choices[drawn++] % list.length]);
      if (!operation) continue;
      batch.push(operation);
      if (repeat === 'in the next') await run.send(batch.splice(0));
      if (repeat !== 'never') batch = [...batch, operation];
    }
    await run.send(batch);
    if (catchesUp) await run.catchUp();
  }
  await run.windDown();
  const names = (await rig.client.keys('*')).map((key) => key.slice(rig.shard.prefix.length));
  expect(names.filter((name) => !/^(shard$|workers$|past-outage:|call:|webhook:)/.test(name))).toEqual([]);
}

test('the engine does what the model does, and leaves nothing behind', async () => {
  const { HOLDLINE_TEST_SEED: seed = 1, HOLDLINE_TEST_RUNS: runs = 60 } = process.env;
  const rounds = fc.array(round, { maxLength: 30, size: 'max' });
  await fc.assert(fc.property(rounds, fc.boolean(), play), { seed: Number(seed), numRuns: Number(runs) });
}, 900_000);
