// The real engine on a real Redis, driven by hand in simulated time, with no worker and no HTTP.
import { pino } from 'pino';
import { onCleanup } from '../../../test/support/cleanup.ts';
import { startRedis } from '../../../test/support/redis.ts';
import { Engine } from '../src/engine.ts';
import { newTaskId } from '../src/id.ts';
import { Retention } from '../src/maintenance/retention.ts';
import { OPERATIONS } from '../src/ops.ts';
import { BASE_SPEC } from '../src/spec.ts';

export const KINDS = ['call', 'webhook'];
export const LEASE = { lease: 'lease', lock: 'lock' };

export class Rig {
  now = 0;
  endings = 0;
  /** The lines of the log, parsed. */
  log = [];
  nextTimerAt = Infinity;
  claims = 0;

  static async start(limits = { routeConcurrency: 256, concurrency: 8000 }, shards = 1, historyStore = undefined) {
    const rig = new Rig();
    rig.limits = limits;
    rig.redis = await startRedis('--appendfsync', 'no');
    rig.client = rig.redis.client;
    rig.now = Date.now();
    rig.engine = await Engine.open({
      redis: { urls: [rig.redis.url], shards, allowVolatile: true },
      limits,
      historyStore,
      logger: pino({}, { write: (line) => rig.log.push(JSON.parse(line)) }),
      clock: () => rig.now,
      onEndings(ended) {
        for (const count of Object.values(ended)) rig.endings += count;
      },
    });
    onCleanup(() => rig.engine.close());
    rig.shard = rig.engine.shards.first;
    rig.shard.onNextTimer = (inMs) => {
      rig.nextTimerAt = Math.min(rig.nextTimerAt, rig.now + inMs);
    };
    await rig.reset();
    return rig;
  }

  async reset() {
    await this.client.flushall();
    const { all } = this.engine.shards;
    for (const shard of all) {
      await shard.run('open', { limits: this.limits, shards: all.length });
      for (const kind of KINDS) await this.client.set(`${shard.prefix}${kind}:${LEASE.lease}:lock`, LEASE.lock);
    }
    Object.assign(this, { endings: 0, log: [], nextTimerAt: Infinity });
  }

  key(name) {
    return this.shard.prefix + name;
  }

  /** Holds the arguments and the result to their schemas. Operations asked for together go in one batch. */
  async run(name, args = {}) {
    const reply = await this.shard.runEventually(name, OPERATIONS[name].args.parse(args), {
      known: { spec: BASE_SPEC },
    });
    OPERATIONS[name].result.parse(reply.result);
    return reply;
  }

  createArgs(state = {}, more = {}) {
    return { id: newTaskId(0), state: { status: 'pending', route: 'http://a/work', ...state }, spec: '{}', ...more };
  }

  async create(state, more) {
    const args = this.createArgs(state, more);
    await this.run('create', args);
    return args.id;
  }

  claimArgs(kind, most) {
    return { ...LEASE, kind, most, number: ++this.claims, fencingToken: `token.${this.claims}` };
  }

  /** Claims until nothing is ready. Gives each request's task and what a report on it needs. */
  async claimAll(kind = 'call') {
    const claimed = [];
    for (let more = true; more;) {
      const args = this.claimArgs(kind, 256);
      const { result, tasks } = await this.run('claim', args);
      claimed.push(...tasks.map((task) => ({ ...task, proof: { id: task.id, fencingToken: args.fencingToken } })));
      more = result.more;
    }
    return claimed;
  }

  complete({ proof }) {
    return this.run('finishCall', { ...proof, status: 'completed', attempt: { outcome: 'success', statusCode: 200 } });
  }

  /** Fires timers until none is due. */
  async fireTimers() {
    do {
      this.nextTimerAt = Infinity;
      await this.run('fireTimers');
    } while (this.nextTimerAt <= this.now);
  }

  /** Does what the leader does with settled tasks, until it has no more to do. */
  async retain(retentionMs) {
    const { chore } = new Retention(this.engine, retentionMs, pino({ enabled: false }));
    while (await chore(this.shard));
  }

  async state(id) {
    return (await this.run('read', { ids: [id], view: 'state' })).tasks[0]?.state;
  }
}
