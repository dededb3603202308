import { setTimeout as pause } from 'node:timers/promises';
import { flatText, Interruption, occasionally } from '@holdline/core';
import type { Reply } from '../batching/codec.ts';
import type { PendingOperation } from '../batching/outbox.ts';
import { newNonce } from '../nonce.ts';
import type { RequestKind, TaskRecord } from '../state.ts';
import { LOCK_MS } from './job-worker.ts';
import { KINDS, type Reports } from './pool.ts';
import { type ConsumerContext, type LeaseProof, reportInterrupted } from './recovery.ts';
import { RoomPoller } from './room.ts';

/** A lease is kept this long with nothing to do, so that the next task needs no BullMQ job to get going. */
const IDLE_MS = 30_000;
const REPORT_AGAIN_MS = 2000;
const LOST = 'The worker lost Redis for longer than its lock.';
const ENDED = 'The task has ended.';

interface InFlight {
  claim: number;
  interruption: Interruption;
  isOver: boolean;
}

/**
 * A BullMQ job whose lock this worker has, and under which it claims and makes any number of requests. It claims in every
 * batch that the process sends, so a task that is created here, or a webhook that comes to be owed, starts in that batch.
 */
export class Lease<Kind extends RequestKind> {
  /** Resolves once the lease has stopped claiming, and every report is stored. */
  readonly ended: Promise<void>;
  private end = (): void => {};
  private readonly inFlight = new Map<string, InFlight>();
  private readonly unansweredClaims = new Set<number>();
  private readonly nonce = newNonce();
  private claims = 0;
  private unfinishedWork = 0;
  private claiming = true;
  private interruptedBy?: string;
  private isReconciling = false;
  private readonly room: RoomPoller;
  private readonly reportFault: (details: object) => void;
  private readonly piggyback = (): PendingOperation => this.claim();
  private readonly lockTimer = setTimeout(() => this.lockLost(), LOCK_MS);
  private readonly idleTimer = setTimeout(
    () => (this.inFlight.size === 0 ? this.stop() : this.idleTimer.refresh()),
    IDLE_MS,
  );

  constructor(
    private readonly context: ConsumerContext<Kind>,
    readonly proof: LeaseProof,
  ) {
    this.ended = new Promise((resolve) => {
      this.end = resolve;
    });
    this.room = new RoomPoller(context.shard);
    this.reportFault = occasionally(
      context.logger,
      "A worker's operation failed, and will be tried again",
      5000,
      'error',
    );
    context.shard.piggybacks.add(this.piggyback);
    context.shard.flushSoon();
  }

  get isClaiming(): boolean {
    return this.claiming;
  }

  /** Claims no more, and lets what is in flight finish. */
  stop(): void {
    this.claiming = false;
    this.context.shard.piggybacks.delete(this.piggyback);
    this.endIfDone();
  }

  /** Also aborts what is in flight. `reason` is a sentence. */
  interrupt(reason: string): void {
    this.interruptedBy ??= reason;
    this.stop();
    for (const { interruption } of this.inFlight.values()) interruption.ask(reason);
  }

  abort(id: string): void {
    this.inFlight.get(id)?.interruption.ask(ENDED);
  }

  lockLost(): void {
    this.interrupt(LOST);
  }

  lockRenewed(): void {
    this.lockTimer.refresh();
    if (this.isReconciling) return;
    this.isReconciling = true;
    this.track(
      this.reconcile().finally(() => {
        this.isReconciling = false;
      }),
    );
  }

  private claim(): PendingOperation {
    const { kind, pool, shard } = this.context;
    const number = ++this.claims;
    const fencingToken = flatText(this.nonce, '.', `${number}`);
    const most = pool.reserve();
    this.unansweredClaims.add(number);
    const answered = (taken: number): void => {
      this.unansweredClaims.delete(number);
      pool.release(most - taken);
      this.endIfDone();
    };
    return {
      name: 'claim',
      args: { ...this.proof, number, fencingToken, most, freeBytes: pool.freeBytes },
      outlastsOutage: true,
      resolve: ({ result, tasks: given }: Reply<'claim'>) => {
        // A claim that was sent again can be followed, in its batch, by an operation that ends one of its requests.
        const tasks = given.filter(({ state }) => KINDS[kind].requestOf(state)?.fencingToken === fencingToken);
        for (const task of tasks) this.track(this.run(task, number, fencingToken));
        if (tasks.length > 0) this.idleTimer.refresh();
        if (result.lost) this.lockLost();
        if (result.more && most > 0) shard.flushSoon();
        answered(tasks.length);
      },
      reject: (err) => {
        this.reportFault({ err });
        answered(0);
      },
    };
  }

  private async run(task: TaskRecord, claim: number, fencingToken: string): Promise<void> {
    const { kind, pool } = this.context;
    const request: InFlight = { claim, interruption: new Interruption(), isOver: false };
    this.inFlight.set(task.id, request);
    if (this.interruptedBy) request.interruption.ask(this.interruptedBy);
    try {
      const bytes = KINDS[kind].requestOf(task.state)?.bytes ?? 0;
      await pool.run(task, bytes, request.interruption, (report) => this.store(task, fencingToken, report, request));
    } finally {
      // The task's next attempt may have taken the entry already.
      if (this.inFlight.get(task.id) === request) this.inFlight.delete(task.id);
    }
  }

  /** A report that cannot be saved is kept for as long as the lease, since without it the call would be made again. */
  private async store(task: TaskRecord, fencingToken: string, report: Reports[Kind], request: InFlight): Promise<void> {
    const { finish, sizeOf } = KINDS[this.context.kind];
    const canKeep = (): boolean => this.claiming && !request.interruption.reason;
    request.isOver = true;
    for (;;) {
      try {
        const { result } = await finish(this.context.shard, task, fencingToken, report, canKeep() ? undefined : true);
        if (!result.deferred) return;
        await this.room.until(sizeOf(report), canKeep);
      } catch (err) {
        this.reportFault({ err, task: task.id });
        await pause(REPORT_AGAIN_MS);
        if (!this.claiming) return;
      }
    }
  }

  /**
   * Compares what Redis has in flight with what this process has. They differ after a failover that lost writes, or
   * when the notification of a cancel was missed.
   */
  private async reconcile(): Promise<void> {
    const upTo = Math.min(this.claims + 1, ...this.unansweredClaims) - 1;
    const known = new Map(this.inFlight);
    const open = [...known].filter(([, { claim, isOver }]) => claim <= upTo && !isOver);
    const args = { ...this.proof, upTo, expected: open.length };
    const { ids, listed } = (await this.context.shard.runEventually('listInFlight', args)).result;
    if (!listed) return;
    const stored = new Set(ids);
    for (const [id, { interruption }] of open) if (!stored.has(id)) interruption.ask(ENDED);
    const unknown = ids.filter((id) => !known.has(id));
    await reportInterrupted(this.context, this.proof, unknown);
  }

  private track(work: Promise<void>): void {
    this.unfinishedWork++;
    const done = (): void => {
      this.unfinishedWork--;
      this.endIfDone();
    };
    work.then(done, (err) => {
      this.reportFault({ err });
      done();
    });
  }

  private endIfDone(): void {
    if (this.claiming || this.unfinishedWork > 0 || this.unansweredClaims.size > 0) return;
    clearTimeout(this.lockTimer);
    clearTimeout(this.idleTimer);
    this.end();
  }
}
