import { COSTS } from '../ops.ts';
import { type Operation, type Reply, textLength } from './codec.ts';

/** An operation that has been asked for, and not yet answered. */
export interface PendingOperation extends Operation {
  /** It waits for Redis however long that takes, rather than failing. */
  outlastsOutage: boolean;
  /** Only for one that outlasts an outage. */
  isChore?: boolean;
  resolve(reply: Reply): void;
  reject(error: Error): void;
}

/** These keep one script to a few milliseconds, during which Redis serves nobody else. */
const MOST_OPERATIONS = 192;
const MOST_COST = 600;
const MOST_TEXT = 2 * 2 ** 20;
/** With all that is waiting in one batch, Node and Redis would take turns, each idle half the time. */
const USUAL_CALLERS = 36;
const USUAL_REPORTS = 24;
/** A task brings a report on its call and one on its webhook. They come in waves, so a batch has room for twice that. */
const REPORTS_PER_CREATE = 4;

/** Fills a batch in which only the claims may have their turn. */
const PING: PendingOperation = { name: 'ping', args: {}, outlastsOutage: false, resolve() {}, reject() {} };

function costOf({ name, args }: Operation): number {
  return Math.max((COSTS[name] as ((args: unknown) => number) | undefined)?.(args) ?? 1, 1);
}

function takeFrom(waiting: PendingOperation[], wantedCost: number, mayBeHuge: boolean): PendingOperation[] {
  const [most, mostCost] = [Math.min(waiting.length, MOST_OPERATIONS), Math.min(wantedCost, MOST_COST)];
  let count = 0;
  for (let size = 0, cost = 0; count < most && size < MOST_TEXT && cost < mostCost; count++) {
    const length = textLength(waiting[count] as Operation);
    if (length > MOST_TEXT && !mayBeHuge) break;
    size += length;
    cost += costOf(waiting[count] as Operation);
  }
  return waiting.splice(0, count);
}

/**
 * The operations that wait for the next batch. A worker's reports wait apart from callers' operations and go a few at a
 * time. Each one admits another request, so a quick route with a backlog would otherwise make every turn of the event
 * loop long, and every caller would queue behind it. Callers' costly operations, such as listings, wait apart too, so that
 * no number of them delays a create. So do chores: a round of one takes several operations in a row, and with each behind
 * thousands of reports, tasks would settle ten times as fast as they leave Redis.
 */
export class Outbox {
  private readonly callers: PendingOperation[] = [];
  private readonly costly: PendingOperation[] = [];
  private readonly workers: PendingOperation[] = [];
  private readonly chores: PendingOperation[] = [];
  /** A script has time for one text of many megabytes, so a caller's, a report's and a claim's take turns. */
  private turn = 0;

  get isEmpty(): boolean {
    return this.callers.length + this.costly.length + this.workers.length + this.chores.length === 0;
  }

  add(operation: PendingOperation): void {
    this.lineOf(operation).push(operation);
  }

  /** They go ahead of their like, in this order. */
  addFirst(operations: PendingOperation[]): void {
    for (const operation of operations.toReversed()) this.lineOf(operation).unshift(operation);
  }

  takeCallers(): PendingOperation[] {
    return [...this.callers.splice(0), ...this.costly.splice(0)];
  }

  /** Batches grow with what is waiting, so that a distant Redis or a slow disk does not cap the rate. */
  takeBatch(): PendingOperation[] {
    this.turn = (this.turn + 1) % 3;
    const callers = takeFrom(this.callers, Math.max(USUAL_CALLERS, this.callers.length / 2), this.turn === 0);
    const share = Math.max(USUAL_REPORTS, callers.length * REPORTS_PER_CREATE, this.workers.length / 8);
    const chores = takeFrom(this.chores, share, this.turn === 1);
    // A full share of both would make the script too long.
    const workers = takeFrom(this.workers, chores.length > 0 ? USUAL_REPORTS : share, this.turn === 1);
    const batch = callers.concat(takeFrom(this.costly, MOST_COST, this.turn === 0), workers, chores);
    return batch.length > 0 || this.isEmpty ? batch : [PING];
  }

  private lineOf(operation: PendingOperation): PendingOperation[] {
    if (operation.outlastsOutage) return operation.isChore ? this.chores : this.workers;
    return costOf(operation) > 1 ? this.costly : this.callers;
  }
}
