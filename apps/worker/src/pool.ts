import { setTimeout as pause } from 'node:timers/promises';
import { ByteBudget, type Interruption, type Logger, Reservation } from '@holdline/core';
import type { Courier, Delivery, Outgoing } from '@holdline/delivery';
import type { Reports, RequestKind, TaskRecord, WorkerPool } from '@holdline/operations';
import { RecentAnswers } from './recent-answers.ts';
import type { Tracer } from './traces/tracer.ts';

export type Send = (request: Outgoing) => Promise<Delivery>;

/** What a worker does with the requests of one kind. */
export interface Handler<Report> {
  perform(task: TaskRecord, send: Send): Promise<Report>;
  /** The report on a request whose worker is gone. */
  interrupted(task: TaskRecord): Report;
}

const MOST_PER_CLAIM = 256;
/** For the payloads of large requests in flight, and the results in large webhooks. */
const REQUEST_BYTES = 96 * 2 ** 20;
/** For answers of each size class, from when they start to come until they are stored. */
const ANSWER_BYTES = 48 * 2 ** 20;
/** An interrupted poll or webhook is made again at once, so a fault of ours that repeats would otherwise spin. */
const AFTER_FAULT_MS = 1000;

/** Makes up to `capacity` requests of one kind at once, over all shards. */
export class Pool<Kind extends RequestKind> implements WorkerPool<Kind> {
  /** Requests whose connection is open. */
  inFlight = 0;
  readonly bytes = REQUEST_BYTES;
  freeBytes = REQUEST_BYTES;
  private readonly answerBudget = new ByteBudget(ANSWER_BYTES);
  private slotsTaken = 0;
  private readonly mostPerClaim: number;
  private readonly answers = new RecentAnswers();
  private readonly waiting: (() => void)[] = [];

  constructor(
    private readonly handler: Handler<Reports[Kind]>,
    private readonly courier: Courier,
    private readonly tracer: Tracer,
    private readonly capacity: number,
    private readonly shards: number,
    private readonly logger: Logger,
  ) {
    // A claim on a shard that is away keeps its slots, so it may not have many.
    this.mostPerClaim = Math.min(Math.ceil(capacity / shards / 4), MOST_PER_CLAIM);
  }

  reserve(): number {
    const count = Math.min(this.capacity - this.slotsTaken, this.mostPerClaim);
    this.slotsTaken += count;
    return count;
  }

  release(count: number): void {
    this.slotsTaken -= count;
    if (count > 0 && this.waiting.length > 0) this.wakeAll();
  }

  async vacancy(): Promise<void> {
    if (this.slotsTaken >= this.capacity) await new Promise<void>((resolve) => this.waiting.push(resolve));
  }

  /** Ends every wait for a vacancy. */
  wakeAll(): void {
    for (const wake of this.waiting.splice(0)) wake();
  }

  async run(
    task: TaskRecord,
    bytes: number,
    interruption: Interruption,
    store: (report: Reports[Kind]) => Promise<void>,
  ): Promise<void> {
    const memory = new Reservation(this.answerBudget);
    const send: Send = (request) => {
      // The signed request has its own copy of these.
      if (bytes > 0 && request.message) task.body = task.result = undefined;
      return this.courier.send(request, interruption, memory);
    };
    this.freeBytes -= bytes;
    try {
      await store(await this.perform(task, (request) => this.tracer.send(task, request, send)));
    } finally {
      this.freeBytes += bytes;
      memory.release();
    }
  }

  interrupted(task: TaskRecord): Reports[Kind] {
    return this.handler.interrupted(task);
  }

  private async perform(task: TaskRecord, send: Send): Promise<Reports[Kind]> {
    this.inFlight++;
    try {
      return this.withPace(task, await this.handler.perform(task, send));
    } catch (err) {
      this.logger.error({ err, task: task.id }, 'A request broke off unexpectedly');
      await pause(AFTER_FAULT_MS);
      return this.handler.interrupted(task);
    } finally {
      this.inFlight--;
      this.release(1);
    }
  }

  /** Counts an answer, or adds to the report on a 429 how many there have been. Each shard has its share of the pace. */
  private withPace({ state }: TaskRecord, report: Reports[Kind]): Reports[Kind] {
    const key = state.webhook ? `${state.webhookRoute}` : (state.pollRoute ?? state.route) + (state.credential ?? '');
    if (!report.sign) this.answers.add(key);
    else if (report.sign === 'limited') report.recentAnswers = this.answers.count(key) / this.shards;
    return report;
  }
}
