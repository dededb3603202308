import { StoreUnavailableError } from '@holdline/core';
import type { Args, OperationName } from '../ops.ts';
import type { News, TaskTexts } from '../state.ts';
import {
  decodeReplies,
  type Fault,
  type RawReply,
  type Reply,
  type SentBatch,
  type Summary,
  textLength,
} from './codec.ts';
import { Outbox, type PendingOperation } from './outbox.ts';
import type { Transport } from './transport.ts';

/** Callers get their refusal within two seconds. */
const PATIENCE_MS = 1500;
/** A batch of many megabytes takes long to send and to sync, so it gets this much more for each. */
const MORE_MS_PER_MIB = 100;
const RESEND_AFTER_MS = 100;

/** Finds out when Redis is back, even if nothing else is waiting to. */
const PING: PendingOperation = { name: 'ping', args: {}, outlastsOutage: true, resolve() {}, reject() {} };

interface Batch extends SentBatch {
  operations: PendingOperation[];
}

/**
 * Runs operations on one shard. All that are asked for while one batch is in flight go together as the next, which costs
 * one write, one sync of the append-only file and one read. With one batch in flight at a time, callers' operations run
 * in the order in which they were asked for, even if a batch has to be sent again.
 */
export class Shard {
  /** Each adds an operation to the end of every batch. That is how a worker claims at no extra cost. */
  readonly piggybacks = new Set<() => PendingOperation>();
  /** Told when a batch says how soon the shard's next timer is due. */
  onNextTimer?: (inMs: number) => void;
  /** Told what a batch has found out about destinations. */
  onNews?: (news: News[]) => void;
  /** The token of the history that it has moved tasks to, as of its last batch. */
  history?: string;
  private readonly outbox = new Outbox();
  /** The parts of a batch that was rolled back. They go before anything else. */
  private readonly retries: Batch[] = [];
  private inFlight?: Batch;
  private isWanted = false;
  private isScheduled = false;
  private isSilent = false;
  private readonly watchdog = setTimeout(() => this.checkSilence(), PATIENCE_MS).unref();

  constructor(
    readonly prefix: string,
    private readonly transport: Transport,
  ) {}

  get isAnswering(): boolean {
    return !this.isSilent && this.transport.isConnected(this.prefix);
  }

  /** For a caller who is waiting: fails quickly when Redis is away or silent. The operation may have run all the same. */
  run<Name extends OperationName>(name: Name, args: Args<Name>, known?: TaskTexts): Promise<Reply<Name>> {
    if (!this.isAnswering) return Promise.reject(new StoreUnavailableError());
    return new Promise((resolve, reject) => {
      this.outbox.add({ name, args, known, outlastsOutage: false, resolve, reject } as PendingOperation);
      this.flushSoon();
    });
  }

  /** For work that must not be lost: waits for Redis however long it takes. With `first`, it goes ahead of its like. */
  runEventually<Name extends OperationName>(
    name: Name,
    args: Args<Name>,
    { known, first, isChore }: { known?: TaskTexts; first?: boolean; isChore?: boolean } = {},
  ): Promise<Reply<Name>> {
    return new Promise((resolve, reject) => {
      const operation = { name, args, known, outlastsOutage: true, isChore, resolve, reject } as PendingOperation;
      if (first) this.outbox.addFirst([operation]);
      else this.outbox.add(operation);
      this.flushSoon();
    });
  }

  /** For a step of a chore: waits for Redis however long it takes, but not behind a worker's reports. */
  runChore<Name extends OperationName>(name: Name, args: Args<Name>): Promise<Reply<Name>> {
    return this.runEventually(name, args, { isChore: true });
  }

  /** Has a batch sent soon, even if it has only piggybacked operations. */
  flushSoon(): void {
    this.isWanted = true;
    if (this.isScheduled || this.inFlight) return;
    this.isScheduled = true;
    setImmediate(() => {
      this.isScheduled = false;
      this.flush();
    });
  }

  private nextBatch(): Batch {
    const operations = this.outbox.takeBatch();
    this.isWanted = !this.outbox.isEmpty;
    // Claims that piled up for a shard that is away would keep the slots that the other shards need.
    if (!this.isSilent) for (const piggyback of this.piggybacks) operations.push(piggyback());
    return { operations, faulty: [] };
  }

  private flush(): void {
    const batch = this.retries.shift() ?? this.nextBatch();
    if (batch.operations.length === 0) return;
    this.inFlight = batch;
    this.watchdog.refresh();
    this.send(batch);
  }

  private send(batch: Batch): void {
    this.transport.send(this.prefix, batch).then(
      ([summary, raw]) => this.receive(batch, summary, raw),
      () => this.resendSoon(batch),
    );
  }

  private receive(batch: Batch, { results, rolledBack, nextTimerInMs, news, history }: Summary, raw: RawReply): void {
    if (rolledBack) this.isolate(batch, rolledBack);
    const hasMore = this.isWanted || this.isSilent || this.retries.length > 0;
    this.inFlight = undefined;
    this.isSilent = false;
    // First, so that Redis works on the next batch while this process works on the replies.
    if (hasMore) this.flush();
    if (!results) return;

    this.history = history;
    if (nextTimerInMs !== undefined) this.onNextTimer?.(nextTimerInMs);
    if (news) this.onNews?.(news);
    decodeReplies(batch.operations, results, raw).forEach((reply, index) => {
      if (reply.unreadable) this.transport.reportUnreadable(reply.unreadable);
      batch.operations[index]?.resolve(reply);
    });
  }

  /**
   * Halves a batch that was rolled back until the operation that fails is alone. That one runs again without the tasks
   * that it failed on, and if that does not help, it alone is rejected.
   */
  private isolate({ operations, faulty, isResent }: Batch, fault: Fault): void {
    const [first] = operations as [PendingOperation];
    const suspects = (fault.tasks ?? []).filter((id) => !faulty.includes(id));
    if (operations.length > 1) {
      const half = operations.length >> 1;
      const halves = [operations.slice(0, half), operations.slice(half)];
      this.retries.unshift(...halves.map((some) => ({ operations: some, faulty: [], isResent })));
    } else if (suspects.length > 0) {
      this.transport.reportFault(first.name, fault);
      this.retries.unshift({ operations, faulty: [...faulty, ...suspects], isResent });
    } else first.reject(new Error(`The ${first.name} operation failed, and changed nothing: ${fault.error}`));
  }

  /** Whole while its callers are still waiting, so that they do not notice a quick failover or move. Then without them. */
  private resendSoon(batch: Batch): void {
    const resend = (): void => {
      if (!this.isSilent) {
        batch.isResent = true;
        this.send(batch);
        return;
      }
      const unanswered = [batch, ...this.retries.splice(0)].flatMap(({ operations }) => operations);
      this.outbox.addFirst([PING, ...unanswered.filter((each) => each.outlastsOutage && each !== PING)]);
      this.flush();
    };
    setTimeout(resend, RESEND_AFTER_MS).unref();
  }

  private checkSilence(): void {
    const { inFlight } = this;
    if (!inFlight) return;
    const mebibytes = inFlight.operations.reduce((sum, operation) => sum + textLength(operation), 0) / 2 ** 20;
    // If it was this process that stood still, the reply is in the socket, and is read before this runs.
    const decide = (): unknown => setImmediate(() => inFlight === this.inFlight && this.fallSilent());
    setTimeout(decide, mebibytes * MORE_MS_PER_MIB).unref();
  }

  private fallSilent(): void {
    this.isSilent = true;
    const error = new StoreUnavailableError();
    const sent = [this.inFlight, ...this.retries].flatMap((batch) => batch?.operations ?? []);
    for (const operation of [...this.outbox.takeCallers(), ...sent]) {
      if (!operation.outlastsOutage) operation.reject(error);
    }
  }
}
