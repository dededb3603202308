// What the engine must do, in plain objects. It leaves the engine free to choose which ready request goes next, and
// checks that each choice is allowed. Each operation's method takes its arguments and the engine's reply.
import { deepStrictEqual as equal, ok } from 'node:assert';
import { isEnding } from '@holdline/protocol';
import { originOf } from './invariants.ts';

export class Model {
  tasks = new Map();
  queues = { a: {}, b: {} };
  starts = { a: [], b: [] };
  /** Rises each time a task joins a queue's line. */
  arrivals = 0;
  endings = 0;
  paused = new Set();
  /** The latest task of each replaceKey. */
  owners = new Map();

  constructor(clock, limits) {
    this.clock = clock;
    this.limits = limits;
  }

  get now() {
    return this.clock.now;
  }

  where(test) {
    return [...this.tasks.values()].filter(test);
  }

  isOverdue(task) {
    return !isEnding(task.status) && (task.deadline <= this.now || task.finalDeadline <= this.now);
  }

  end(task, status) {
    Object.assign(task, { status, inLine: undefined, dueAt: undefined });
    this.endings++;
    if (task.webhookRoute) this.owe(task);
  }

  owe(task, dueAt = this.now) {
    task.webhook = { status: 'pending', attempts: 0, round: (task.webhook?.round ?? 0) + 1, dueAt };
    task.tokens.webhook = undefined;
  }

  abort(task, status) {
    task.tokens.call = undefined;
    this.end(task, status);
  }

  expire(task) {
    if (this.isOverdue(task)) this.abort(task, 'timeout');
  }

  advance(task) {
    this.expire(task);
    if (task.status !== 'delayed' || task.dueAt > this.now) return;
    task.status = 'pending';
    if (task.queue) task.inLine ??= ++this.arrivals;
  }

  /** Answers whether a task was made. */
  create(args, { result }) {
    if (this.tasks.has(args.id)) equal(result, { existing: args.id });
    if (this.tasks.has(args.id) || this.refuses(args, result)) return false;
    this.add(args);
    return true;
  }

  refuses({ state }, result) {
    const answered = (expected) => !equal(result, expected);
    const [twin] = this.where(({ key }) => key && key === state.key);
    const isRepeat = twin?.fingerprint === state.fingerprint && !twin?.isErased;
    if (twin) return answered({ existing: twin.id, ...(!isRepeat && { refused: 'key_taken' }) });
    const old = this.tasks.get(state.retryOf);
    if (old?.isErased) return answered({ refused: 'erased' });
    if (old?.retry) return answered({ existing: old.retry.id });
    // A claim earlier in the batch may have expired it.
    if (old && !result.refused) this.expire(old);
    if (old && (!isEnding(old.status) || old.status === 'completed' || old.isFinal))
      return answered({ refused: 'not_retryable' });
    if (this.isClosed(state.group)) return answered({ refused: 'group_closed' });
    this.assertRoom(state, result, this.replaced(state));
    return result.refused;
  }

  isClosed() {
    return false;
  }

  assertRoom({ queue }, { refused }, isExempt) {
    const waiting = this.where((task) => task.queue === queue && !task.attempts && !isEnding(task.status));
    const isFull = waiting.length >= this.queues[queue]?.maxLength && !isExempt;
    if (!waiting.some((task) => this.isOverdue(task))) equal(refused, isFull ? 'queue_full' : undefined);
  }

  replaced({ replaceKey }) {
    const owner = this.owners.get(replaceKey);
    return owner && !(isEnding(owner.status) || this.isOverdue(owner) || owner.attempts) ? owner : undefined;
  }

  add({ id, state, delayMs = 0, maxDelayMs = Infinity, maxTotalMs, maxQueueMs, keepsToken }) {
    const replaced = this.replaced(state);
    const burstSince = replaced?.burstSince ?? this.now;
    const dueAt = Math.max(
      Math.min(this.now + delayMs, state.replaceKey ? burstSince + maxDelayMs : Infinity),
      this.now,
    );
    const deadlines = { deadline: dueAt + maxQueueMs, finalDeadline: dueAt + maxTotalMs };
    const task = { ...state, id, status: 'delayed', dueAt, ...deadlines, burstSince, attempts: 0, tokens: {} };
    this.tasks.set(id, task);
    if (state.retryOf) Object.assign(this.tasks.get(state.retryOf), { retry: task, keepsToken });
    if (this.owners.has(state.replaceKey)) this.expire(this.owners.get(state.replaceKey));
    if (replaced) this.abort(Object.assign(replaced, { isFinal: true }), 'cancelled');
    if (state.replaceKey) this.owners.set(state.replaceKey, task);
    this.advance(task);
  }

  command({ id, nonce }, { result }, act) {
    const task = this.tasks.get(id);
    if (!task || task.isErased || task.nonce === nonce) return equal(result, {});
    this.expire(task);
    const refused = act(task);
    equal(result.refused, refused);
    if (!refused) task.nonce = nonce;
  }

  signal(args, reply) {
    let reached = this.tasks.get(args.id);
    while (reached?.keepsToken && !(reached.signalled || reached.retry.isErased)) reached = reached.retry;
    equal(reply.tasks[0]?.id, reached?.id);
    this.command({ ...args, id: reached?.id }, reply, (task) => {
      if (task.retry && (task.keepsToken || args.byId)) return 'retried';
      if (isEnding(task.status)) return task.signalled ? 'signalled' : 'late';
      task.signalled = true;
      return this.end(task, args.status);
    });
  }

  cancel(args, reply) {
    this.command(args, reply, (task) => (isEnding(task.status) ? 'ended' : this.abort(task, 'cancelled')));
  }

  notify(args, reply) {
    this.command(args, reply, (task) => {
      if (!isEnding(task.status)) return 'not_ended';
      return task.webhookRoute ? this.owe(task) : 'no_webhook';
    });
  }

  deleteWebhook(args, reply) {
    this.command(args, reply, (task) => {
      if (task.webhook?.status !== 'pending') return 'not_owed';
      task.webhook.status = 'failed';
      task.tokens.webhook = undefined;
    });
  }

  erase(args, reply) {
    this.command(args, reply, (task) => {
      const erased = { isErased: true, webhook: undefined, webhookRoute: undefined, signalled: undefined };
      Object.assign(task, erased, { attempts: 0, tokens: {} });
      if (!isEnding(task.status)) this.end(task, 'cancelled');
    });
  }

  changeQueue({ name, settings, paused }) {
    const old = this.queues[name];
    this.queues[name] = { ...(settings ?? old), paused: paused ?? old.paused };
  }

  heartbeat({ limits }) {
    this.limits = limits;
  }

  pauseDestination({ url }) {
    this.paused.add(url);
  }

  resumeDestination({ url }) {
    this.paused.delete(url);
  }

  /** When trouble holds a request is for the simulations to judge. */
  hear() {}

  isPaused(kind, task) {
    const route = kind === 'call' ? task.route : task.webhookRoute;
    return this.paused.has(route) || this.paused.has(originOf(route));
  }

  fireTimers() {
    const inOrder = this.where(() => true).sort((a, b) => (a.dueAt ?? 0) - (b.dueAt ?? 0));
    for (const task of inOrder) this.advance(task);
  }

  isDue(kind, task) {
    if (task.tokens[kind]) return false;
    if (kind === 'webhook') return task.webhook?.status === 'pending' && task.webhook.dueAt <= this.now;
    return (
      !this.isOverdue(task) && (task.status === 'pending' || (task.status === 'polling' && task.dueAt <= this.now))
    );
  }

  hasSlots(kind, task) {
    const routeOf = (each) => (kind === 'call' ? each.route : each.webhookRoute);
    const inFlight = this.where((each) => each.tokens[kind]).map(routeOf);
    return (
      inFlight.filter((route) => route === routeOf(task)).length < this.limits.routeConcurrency &&
      inFlight.filter((route) => originOf(route) === originOf(routeOf(task))).length < this.limits.concurrency / 2
    );
  }

  /** An origin's share shrinks as others take theirs, but it always has one slot, and any while half are free. */
  isOwedSlot(kind, task) {
    const inFlight = this.where((each) => each.tokens[kind]);
    const ownOrigin = (each) => originOf(kind === 'call' ? each.route : each.webhookRoute);
    const isRoomy = inFlight.length < this.limits.concurrency / 2 && !inFlight.some((each) => each.bytes);
    return this.hasSlots(kind, task) && (isRoomy || !inFlight.some((each) => ownOrigin(each) === ownOrigin(task)));
  }

  isQueueOpen(name) {
    const { paused, rateLimit } = this.queues[name];
    const recent = rateLimit && this.starts[name].filter((at) => at >= this.now - rateLimit.per * 1000);
    return !paused && !(recent && recent.length >= rateLimit.max);
  }

  startCall(task) {
    if (task.queue) {
      const { concurrency = 1, rateLimit } = this.queues[task.queue];
      const others = this.where((each) => each.queue === task.queue && each !== task && !this.isOverdue(each));
      ok(this.isQueueOpen(task.queue), 'a call started in a queue that is paused or at its rate limit');
      ok(
        others.filter((each) => each.tokens.call && !each.isPolling).length < concurrency,
        'a queue is over its limit',
      );
      // Queue a is always serial.
      ok(task.queue !== 'a' || !others.some((each) => each.inLine < task.inLine), 'a call went out of its turn');
      if (rateLimit) this.starts[task.queue].push(this.now);
    }
    Object.assign(task, { status: 'processing', deadline: undefined, attempts: task.attempts + 1 });
  }

  claim({ kind, most, fencingToken }, { tasks }) {
    ok(tasks.length <= most);
    for (const task of tasks.map(({ id }) => this.tasks.get(id))) {
      if (task.tokens[kind] === fencingToken) continue;
      // A webhook whose receiver was down does not sit out its pause.
      if (kind === 'webhook' && this.hasTrouble) task.webhook.dueAt = this.now;
      ok(!this.isPaused(kind, task), 'a request went to a destination that is paused');
      ok(this.isDue(kind, task), `a ${kind} that is not due was claimed`);
      ok(this.hasSlots(kind, task), 'a route or an origin is over its limit');
      if (kind === 'webhook') task.webhook.attempts++;
      else if (task.status !== 'polling') this.startCall(task);
      task.tokens[kind] = fencingToken;
    }
  }

  reportedOn(kind, { id, fencingToken }) {
    const task = this.tasks.get(id);
    if (task?.tokens[kind] !== fencingToken) return undefined;
    task.tokens[kind] = undefined;
    return task;
  }

  finishCall(args) {
    const task = this.reportedOn('call', args);
    if (task) this.expire(task);
    if (!task || isEnding(task.status)) return;
    if (isEnding(args.status)) return this.end(task, args.status);
    Object.assign(task, { status: args.status, dueAt: this.now + args.pauseMs, isPolling: args.status === 'polling' });
    if (args.waitMs) Object.assign(task, { deadline: this.now + args.waitMs, inLine: undefined });
    this.advance(task);
  }

  finishWebhook(args) {
    const task = this.reportedOn('webhook', args);
    if (task) Object.assign(task.webhook, { status: args.status, dueAt: this.now + args.pauseMs });
  }

  /** Compares the model with the engine's states. */
  assertMatches(states) {
    // A claim expires the overdue tasks that it comes upon.
    for (const [id, { status }] of states) if (status === 'timeout') this.expire(this.tasks.get(id));
    equal([...states.keys()].sort(), [...this.tasks.keys()].sort());
    for (const [id, { status, attempts = [], webhook, callRequest, webhookRequest }] of states) {
      const task = this.tasks.get(id);
      const hold = (webhookRequest ?? callRequest)?.hold;
      task.isHeld = hold !== undefined;
      ok(!hold || hold.endsWith(' pause') || (this.hasTrouble && task.maxHoldMs !== 0), `${id} is held for no reason`);
      task.isHeldInVain = hold?.endsWith(' pause') && !this.paused.has(hold.split(' ')[0]);
      equal(
        [
          status,
          attempts.length,
          webhook?.status,
          webhook?.attempts,
          webhook?.round,
          callRequest?.fencingToken,
          webhookRequest?.fencingToken,
        ],
        [
          task.status,
          task.attempts,
          task.webhook?.status,
          task.webhook?.attempts,
          task.webhook?.round,
          task.tokens.call,
          task.tokens.webhook,
        ],
      );
    }
  }

  /** For when the timers have fired and all that is ready is claimed: what is still due must have a reason to wait. */
  assertNothingWaitsInVain() {
    equal(
      this.where((each) => each.isHeldInVain),
      [],
    );
    for (const task of this.where((each) => !each.isHeld && this.isDue('webhook', each)))
      ok(!this.isOwedSlot('webhook', task), 'a webhook waits in vain');
    for (const task of this.where(
      (each) => !each.isHeld && this.isDue('call', each) && this.isOwedSlot('call', each),
    )) {
      ok(task.queue && task.status === 'pending', 'a call waits in vain');
      const mayHaveTurn = (each) =>
        each.queue === task.queue &&
        !each.isPolling &&
        (each.tokens.call ||
          (each.inLine && (each.status === 'delayed' || each.isHeld || !this.isOwedSlot('call', each))));
      const isFull = this.where(mayHaveTurn).length >= (this.queues[task.queue].concurrency ?? 1);
      ok(isFull || !this.isQueueOpen(task.queue), 'a queued call waits in vain');
    }
  }
}
