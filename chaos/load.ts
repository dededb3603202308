import { setTimeout as pause } from 'node:timers/promises';
import type { BatchResult, SystemReport } from '@holdline/protocol';
import { isEnding, STATUSES } from '@holdline/protocol';
import type { Service } from '../test/support/service.ts';
import { times } from '../test/support/wait.ts';
import { Caller, RETRY_MS } from './caller.ts';
import { Entry } from './entry.ts';
import { KINDS, type Kind, LARGE, MANY_RETRIES } from './kinds.ts';
import { Provider } from './provider.ts';
import { Random } from './random.ts';

const BATCH_SIZE = 100;
const TASKS_PER_GROUP = 1000;
/** As many as fit in one batch. */
const MOST_LARGE = 15;
/** The time within which a receiver that is back must get its backlog. */
const PATIENCE_MS = 60_000;

/** Makes tasks of mixed kinds, plays the application's part in them, and keeps an entry for each. */
export class Load {
  readonly entries: Entry[] = [];
  readonly provider = new Provider(this.entries);
  readonly caller: Caller;
  readonly schedules: string[] = [];
  readonly groups = new Set<string>();
  private readonly random: Random;
  private readonly deck: Kind[];
  private acting = 0;

  private constructor(ingresses: Service[], seed: number, kinds: Kind[]) {
    this.caller = new Caller(ingresses);
    this.random = new Random(seed, 'tasks');
    this.deck = kinds.flatMap((kind) => times(kind.share, () => kind));
  }

  static async start(ingresses: Service[], seed: number, kinds: Kind[] = Object.values(KINDS)): Promise<Load> {
    const load = new Load(ingresses, seed, kinds);
    await load.provider.start();
    return load;
  }

  /** Resolves when `count` more tasks are accepted, which is spread over at least `overMs`. */
  async add(count: number, overMs = 0): Promise<void> {
    for (let left = count; left > 0; left -= BATCH_SIZE) {
      const batch = times(Math.min(left, BATCH_SIZE), () => this.newEntry());
      await Promise.all([this.submit(batch), pause((overMs * batch.length) / count)]);
    }
  }

  /** One batch of large tasks. `share` is from 0 to 1. */
  addLarge(share: number): Promise<void> {
    return this.submit(times(Math.ceil(share * MOST_LARGE), () => this.newEntry(LARGE, 0)));
  }

  /** Safe to repeat. */
  async closeGroups(): Promise<void> {
    const onCompleteUrl = `${this.provider.receiver.origin}/group`;
    for (const name of this.groups) await this.caller.insist('POST', `/v1/groups/${name}/close`, { onCompleteUrl });
  }

  /** Resolves when nothing is left to do, or when what is left has stopped moving. */
  async settle(): Promise<void> {
    await this.closeGroups();
    let least = Number.POSITIVE_INFINITY;
    for (let movedAt = Date.now(); least > 0 && Date.now() - movedAt < PATIENCE_MS; await pause(RETRY_MS)) {
      const { tasks, webhooksOwed }: SystemReport = (await this.caller.insist('GET', '/v1/system')).json;
      const open = STATUSES.reduce((sum, status) => sum + (isEnding(status) ? 0 : tasks[status]), 0);
      const unannounced = this.groups.size - this.provider.groupEndings.size;
      const left = 2 * open + webhooksOwed + this.acting + unannounced;
      if (left < least) [least, movedAt] = [left, Date.now()];
    }
  }

  private newEntry(kind = this.random.pick(this.deck), luck = this.random.between(0, 1)): Entry {
    const entry = new Entry(this.entries.length, kind, luck);
    this.entries.push(entry);
    return entry;
  }

  private requestFor(entry: Entry): object {
    const { number, kind } = entry;
    const { origin } = this.provider.api;
    const group = kind.isGrouped && `group-${Math.floor(number / TASKS_PER_GROUP)}`;
    if (group) this.groups.add(group);
    return {
      group,
      idempotencyKey: `task-${number}`,
      targetUrl: `${origin}/call/kind-${this.deck.indexOf(kind)}/${number}`,
      onCompleteUrl: `${this.provider.receiver.origin}/webhook/${number}`,
      payload: entry.payload,
      retryOn: [429],
      ...(kind.hasDefaultRetries ? {} : MANY_RETRIES),
      ...kind.fields?.(entry, origin),
    };
  }

  private async submit(batch: Entry[]): Promise<void> {
    const tasks = batch.map((entry) => this.requestFor(entry));
    const answer = await this.caller.insist('POST', '/v1/tasks/batch', { tasks });
    const results: BatchResult[] = answer.json.results;
    const turnedAway = batch.filter((entry, index) => {
      const result = results[index] as BatchResult;
      if ('task' in result) this.accept(entry, result.task.id, result.signalToken);
      else if (result.code !== 'store_unavailable') throw new Error(`A task was refused: ${result.error}`);
      return !entry.id;
    });
    if (turnedAway.length === 0) return;
    await pause(RETRY_MS);
    await this.submit(turnedAway);
  }

  private accept(entry: Entry, id: string, token?: string): void {
    entry.id = id;
    entry.token = token;
    if (!entry.kind.act) return;
    this.acting++;
    entry.kind.act(entry, this.caller).finally(() => this.acting--);
  }
}
