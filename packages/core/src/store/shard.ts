import { storeUnavailable } from '../errors.ts';
import { decodeReply, type Endings, encodeBatch, type RawReply, type Step, type StepReply } from './batch.ts';

/** These keep one script to a few milliseconds, during which Redis serves nobody else. */
const MOST_STEPS = 256;
const MOST_TEXT = 4 * 2 ** 20;
/** Above this many, only half of the steps go at once. Otherwise Node and Redis would take turns, each idle half the time. */
const STEPS_KEPT_TOGETHER = 48;
/** Callers get their 503 within two seconds. */
const PATIENCE_MS = 1500;
const RESEND_AFTER_MS = 100;

export interface ShardLink {
  run(prefix: string, argv: string[]): Promise<RawReply>;
  isConnected(): boolean;
  onEndings(endings: Endings): void;
  onFault(error: Error): void;
}

export interface Errand {
  step: Step;
  /** Outlasts any outage, rather than failing with a 503. */
  insistent: boolean;
  resolve(reply: StepReply): void;
  reject(error: Error): void;
}

/** Adds an errand to the end of a batch that is leaving anyway. */
export type Rider = () => Errand;

/** Finds out when Redis is back, even if nothing else is waiting to. */
const PING: Errand = { step: { name: 'ping', args: {} }, insistent: false, resolve() {}, reject() {} };

/**
 * Runs steps on one shard. All that are asked for while one batch is away go together as the next, which costs one
 * write, one sync of the append-only file and one read. With one batch away at a time, steps run in the order in which
 * they were asked for, even if a batch has to be sent again. Every step is safe to run twice.
 */
export class Shard {
  readonly riders = new Set<Rider>();
  private queue: Errand[] = [];
  private away?: Errand[];
  private wanted = false;
  private scheduled = false;
  private silent = false;
  private readonly watchdog = setTimeout(() => this.checkSilence(), PATIENCE_MS).unref();

  constructor(
    readonly prefix: string,
    private readonly link: ShardLink,
  ) {}

  get isAnswering(): boolean {
    return !this.silent && this.link.isConnected();
  }

  /** For a caller who is waiting: fails with a 503 when Redis is away or silent. The step may have run all the same. */
  ask<Value>(step: Step): Promise<StepReply<Value>> {
    if (!this.isAnswering) return Promise.reject(storeUnavailable());
    return this.enqueue(step, false);
  }

  /** For work that must not be lost: waits for Redis however long it takes. */
  insist<Value>(step: Step): Promise<StepReply<Value>> {
    return this.enqueue(step, true);
  }

  /** Has a batch leave soon, if only for its riders. */
  nudge(): void {
    this.wanted = true;
    if (this.scheduled || this.away) return;
    this.scheduled = true;
    setImmediate(() => {
      this.scheduled = false;
      this.flush();
    });
  }

  private enqueue<Value>(step: Step, insistent: boolean): Promise<StepReply<Value>> {
    return new Promise((resolve, reject) => {
      this.queue.push({ step, insistent, resolve: resolve as Errand['resolve'], reject });
      this.nudge();
    });
  }

  private takeBatch(): Errand[] {
    const { length } = this.queue;
    const most = Math.min(Math.max(STEPS_KEPT_TOGETHER, length / 2), length, MOST_STEPS);
    let count = 0;
    for (let size = 0; count < most && size < MOST_TEXT; count++) {
      const texts = this.queue[count]?.step.texts;
      for (const name in texts) size += texts[name]?.length ?? 0;
    }
    return this.queue.splice(0, count);
  }

  private flush(): void {
    const batch = this.takeBatch();
    this.wanted = this.queue.length > 0;
    // Claims that piled up for a shard that is away would hold the slots that the other shards need.
    if (!this.silent) for (const rider of this.riders) batch.push(rider());
    if (batch.length === 0) return;

    this.away = batch;
    this.watchdog.refresh();
    const steps = batch.map(({ step }) => step);
    this.link.run(this.prefix, encodeBatch(steps)).then(
      (raw) => this.deliver(batch, steps, raw),
      (error: Error) => this.sendAgainSoon(batch, error),
    );
  }

  private deliver(batch: Errand[], steps: Step[], raw: RawReply): void {
    const isWanted = this.wanted || this.silent;
    this.away = undefined;
    this.silent = false;
    // First, so that Redis works on the next batch while this process works on the replies.
    if (isWanted) this.flush();

    const { replies, endings } = decodeReply(steps, raw);
    this.link.onEndings(endings);
    replies.forEach((reply, index) => {
      const errand = batch[index] as Errand;
      const broke = (reply.value as { broke?: string }).broke;
      if (broke) errand.reject(new Error(`The ${errand.step.name} step failed: ${broke}`));
      else errand.resolve(reply);
    });
  }

  private sendAgainSoon(batch: Errand[], error: Error): void {
    this.link.onFault(error);
    this.fallSilent();
    const resend = (): void => {
      this.queue.unshift(PING, ...this.turnAway(batch));
      this.flush();
    };
    setTimeout(resend, RESEND_AFTER_MS).unref();
  }

  private checkSilence(): void {
    const { away } = this;
    // If it was this process that stood still, the reply is in the socket, and is read before this runs.
    setImmediate(() => away && away === this.away && this.fallSilent());
  }

  private fallSilent(): void {
    this.silent = true;
    this.queue = this.turnAway(this.queue);
    this.turnAway(this.away ?? []);
  }

  /** Fails the errands whose callers cannot wait, and gives the others. */
  private turnAway(errands: Errand[]): Errand[] {
    const refusal = storeUnavailable();
    for (const errand of errands) if (!errand.insistent) errand.reject(refusal);
    return errands.filter(({ insistent }) => insistent);
  }
}
