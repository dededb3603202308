import { storeUnavailable } from '../errors.ts';
import { decodeReply, type Endings, encodeBatch, type RawReply, type Step, type StepReply } from './batch.ts';

/** These keep one script to a few milliseconds, during which Redis serves nobody else. */
const MOST_STEPS = 200;
const MOST_TEXT = 4 * 2 ** 20;
/** Enough for Node to prepare a batch while Redis runs one. More would only make each of them smaller. */
const MOST_IN_FLIGHT = 2;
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
export type Rider = () => Errand | undefined;

/**
 * Runs steps on one shard. All that are asked for in one turn of the event loop go as one script call, which costs one
 * write, one sync of the append-only file and one read. Every step is safe to run twice.
 */
export class Shard {
  readonly riders = new Set<Rider>();
  private queue: Errand[] = [];
  private readonly inFlight = new Set<Errand[]>();
  private wanted = false;
  private scheduled = false;
  private silent = false;
  private heardAt = 0;
  private readonly watchdog = setTimeout(() => this.checkSilence(), PATIENCE_MS).unref();

  constructor(
    readonly prefix: string,
    private readonly link: ShardLink,
  ) {}

  /** For a caller who is waiting: fails with a 503 when Redis is away or silent. The step may have run all the same. */
  ask<Value>(step: Step): Promise<StepReply<Value>> {
    if (this.silent || !this.link.isConnected()) return Promise.reject(storeUnavailable());
    return this.enqueue(step, false);
  }

  /** For work that must not be lost: waits for Redis however long it takes. */
  insist<Value>(step: Step): Promise<StepReply<Value>> {
    return this.enqueue(step, true);
  }

  /** Has a batch leave soon, if only for its riders. */
  nudge(): void {
    this.wanted = true;
    if (this.scheduled || this.inFlight.size >= MOST_IN_FLIGHT) return;
    this.scheduled = true;
    setImmediate(() => this.flush());
  }

  private enqueue<Value>(step: Step, insistent: boolean): Promise<StepReply<Value>> {
    return new Promise((resolve, reject) => {
      this.queue.push({ step, insistent, resolve: resolve as Errand['resolve'], reject });
      this.nudge();
    });
  }

  private takeBatch(): Errand[] {
    let count = 0;
    for (let size = 0; count < this.queue.length && count < MOST_STEPS && size < MOST_TEXT; count++) {
      const texts = this.queue[count]?.step.texts;
      for (const name in texts) size += texts[name]?.length ?? 0;
    }
    return this.queue.splice(0, count);
  }

  private flush(): void {
    const batch = this.takeBatch();
    this.scheduled = false;
    this.wanted = false;
    // Claims that piled up for a shard that is away would hold the slots that the other shards need.
    for (const rider of this.silent ? [] : this.riders) {
      const errand = rider();
      if (errand) batch.push(errand);
    }
    if (batch.length === 0) return;
    if (this.inFlight.size === 0) this.restartWatchdog();
    this.inFlight.add(batch);
    this.send(batch);
    if (this.queue.length > 0) this.nudge();
  }

  private send(batch: Errand[]): void {
    const steps = batch.map(({ step }) => step);
    this.link.run(this.prefix, encodeBatch(steps)).then(
      (raw) => this.deliver(batch, decodeReply(steps, raw)),
      (error: Error) => {
        this.link.onFault(error);
        this.silent = true;
        const insistent = this.turnAway(batch);
        this.inFlight.delete(batch);
        this.inFlight.add(insistent);
        setTimeout(() => {
          this.inFlight.delete(insistent);
          // The ping finds out when Redis is back, even if nothing else is waiting to.
          this.queue.unshift(...insistent, {
            step: { name: 'ping', args: {} },
            insistent: false,
            resolve() {},
            reject() {},
          });
          this.nudge();
        }, RESEND_AFTER_MS).unref();
      },
    );
  }

  private deliver(batch: Errand[], { replies, endings }: ReturnType<typeof decodeReply>): void {
    this.inFlight.delete(batch);
    this.wanted ||= this.silent;
    this.silent = false;
    this.restartWatchdog();
    this.link.onEndings(endings);
    replies.forEach((reply, index) => {
      const errand = batch[index] as Errand;
      const broke = (reply.value as { broke?: string }).broke;
      if (broke) errand.reject(new Error(`The ${errand.step.name} step failed: ${broke}`));
      else errand.resolve(reply);
    });
    if (this.wanted) this.nudge();
  }

  private restartWatchdog(): void {
    this.heardAt = performance.now();
    this.watchdog.refresh();
  }

  private checkSilence(): void {
    const { heardAt } = this;
    // If it was this process that stood still, the reply is in the socket, and is read before this runs.
    setImmediate(() => {
      if (this.inFlight.size === 0 || this.heardAt !== heardAt) return;
      this.silent = true;
      this.queue = this.turnAway(this.queue);
      for (const batch of this.inFlight) this.turnAway(batch);
    });
  }

  /** Fails the errands whose callers cannot wait, and gives the others. */
  private turnAway(errands: Errand[]): Errand[] {
    const refusal = storeUnavailable();
    for (const errand of errands) if (!errand.insistent) errand.reject(refusal);
    return errands.filter(({ insistent }) => insistent);
  }
}
