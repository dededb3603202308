import { type Keyring, Refusal, storeFull, storeUnavailable, taskNotFound } from '@holdline/core';
import {
  type Engine,
  newTaskId,
  type Result,
  shardOf,
  type TaskRecord,
  type TaskSpec,
  type TaskState,
} from '@holdline/engine';
import type { RetryRequest } from '@holdline/protocol';
import { providersIn } from '../follow-ups/nested.ts';
import type { Events } from '../providers/events.ts';
import { type ProviderSet, type Providers, unknownProvider } from '../providers/providers.ts';
import { createArgs, shardName } from './create-args.ts';
import type { TaskReads } from './reads.ts';
import { conflictWith, type Idempotency } from './repeats.ts';
import { notRetryable, retrySpec } from './retry.ts';

/** A task that is ready to be stored. */
export interface ReadyTask {
  spec: TaskSpec;
  body?: string;
  /** In seconds, counted on Redis's clock. Without it, `spec.delayUntil` holds. */
  delay?: number;
  idempotency?: Idempotency;
  /** The task that had its key at the last try, and was in neither store. */
  missing?: string;
}

/** A task that names providers, itself or in its follow-ups, and is ready once those have been read. */
interface ProvidersTask {
  providers: string[];
  with(providers: ProviderSet): ReadyTask;
}

export type NewTask = ReadyTask | ProvidersTask;

/** The new task, or the id of the one that an earlier request made. */
export type Creation = { created: TaskRecord } | { existing: string };

type PlainRefusal = Exclude<Result<'create'>['refused'], 'key_taken' | 'no_provider' | 'not_retryable' | undefined>;

const REFUSALS: Record<PlainRefusal, () => Refusal> = {
  not_found: taskNotFound,
  erased: taskNotFound,
  maybe_made: storeUnavailable,
  not_next: () => new Refusal(409, 'not_next', 'The replay was stopped, or has an earlier task of this queue to send.'),
  not_owed: storeUnavailable,
  group_closed: () => new Refusal(409, 'group_closed', 'The group is closed, and takes no more tasks. Use a new name.'),
  queue_full: () => new Refusal(429, 'queue_full', 'The queue is at its maxLength. Try again later, or raise it.', 1),
  store_full: () => storeFull('above 80% of its maxmemory'),
};

function erased(what: string): Refusal {
  return new Refusal(
    410,
    'task_deleted',
    `${what} has been deleted. Its call may have been made, and is not made again.`,
  );
}

export class TaskCreator {
  /** Resolves once all tasks that wait for their provider to be read have been sent to Redis. */
  private lastTurn?: Promise<void>;

  constructor(
    private readonly engine: Engine,
    private readonly tasks: TaskReads,
    private readonly providers: Providers,
    private readonly events: Events,
    private readonly keyring: Keyring,
  ) {}

  /** Tasks asked for one after another are accepted in that order, without waiting for each other. */
  create(task: NewTask): Promise<Creation> {
    if ('providers' in task) return this.inTurn(task.providers, (providers) => this.storeNew(task.with(providers)));
    const hasOrder = this.lastTurn && (task.spec.queue ?? task.spec.replaceKey);
    return hasOrder ? this.inTurn([], () => this.storeNew(task)) : this.storeNew(task);
  }

  /** `publicUrl` is the base of a `fresh` retry's signal URL; without it, the old task's is kept. */
  async retry(id: string, request: RetryRequest, publicUrl?: string): Promise<Creation> {
    const creation = await this.retryRecord(await this.tasks.get(id, 'request'), request, publicUrl);
    if ('existing' in creation && !(await this.tasks.find(creation.existing, 'state')))
      throw erased("The task's retry");
    return creation;
  }

  /** Before retries that must keep their order, which those of tasks in the history would otherwise lose. */
  prepareRetries(ids: string[]): Promise<void> {
    return this.engine.commands.restoreAll(ids);
  }

  /** For a task that has been read with its request. Retries keep their order, as creates do. */
  async retryRecord(old: TaskRecord, request: RetryRequest, publicUrl?: string, replay?: string): Promise<Creation> {
    const task = { spec: retrySpec(old, request, publicUrl), body: old.body, delay: request.delay };
    const names = [task.spec.provider ?? [], providersIn(task.spec.nested ?? undefined)].flat();
    return this.inTurn(names, (providers) => {
      const missing = names.find((name) => !providers.has(name));
      if (missing) throw unknownProvider(missing);
      // On the old task's shard, so that one operation can both mark it and make the new one.
      return this.store(newTaskId(shardOf(old.id)), task, old.id, replay);
    });
  }

  /** Runs `store` once the providers have been read, and after all that were asked for before it. */
  private async inTurn(names: string[], store: (providers: ProviderSet) => Promise<Creation>): Promise<Creation> {
    const reading = Promise.allSettled([this.providers.findAll(names), this.lastTurn]);
    const creation = reading.then(([found]) => {
      if (found.status === 'rejected') throw found.reason;
      return store(found.value);
    });
    const turn = reading.then(() => {
      if (this.lastTurn === turn) this.lastTurn = undefined;
    });
    this.lastTurn = turn;
    return creation;
  }

  private storeNew(task: ReadyTask): Promise<Creation> {
    return this.store(newTaskId(this.engine.shards.indexFor(shardName(task))), task);
  }

  private async store(id: string, task: ReadyTask, retryOf?: string, replay?: string): Promise<Creation> {
    const { spec, body } = task;
    const args = createArgs(id, task, this.keyring);
    const state: TaskState = args.state;
    if (retryOf) Object.assign(state, { retryOf, replay });
    const shard = this.engine.shards.of(id);
    const { refused, existing, delayedUntil, heldBy } = (await shard.run('create', args, task)).result;
    if (refused === 'key_taken') return this.repeatOrConflict(existing as string, task, state);
    if (refused === 'not_found' && (await this.engine.commands.restore(retryOf as string))) {
      return this.store(id, task, retryOf, replay);
    }
    if (refused === 'no_provider')
      throw unknownProvider([spec.provider ?? [], state.providers ?? []].flat().join(' or '));
    if (refused === 'not_retryable') throw notRetryable((await this.tasks.get(retryOf as string, 'state')).state);
    if (refused) throw REFUSALS[refused]();
    if (existing) return existing === id ? { created: await this.tasks.get(id, 'all') } : { existing };
    if (spec.eventConfig) await this.events.subscribeNew({ id, spec, state });
    if (heldBy) state.heldBy = heldBy;
    return {
      created: { id, spec, body, state: delayedUntil ? { ...state, status: 'delayed', dueAt: delayedUntil } : state },
    };
  }

  private async repeatOrConflict(existing: string, task: ReadyTask, { fingerprint }: TaskState): Promise<Creation> {
    const [summary] = await this.engine.reader.summariesWithTombstones([existing]);
    if (summary?.state.fingerprint === fingerprint) return { existing };
    const old = summary && (await this.tasks.find(existing, 'request'));
    // Its retention may have ended meanwhile, which has freed the key.
    if (!(summary || task.missing === existing)) return this.storeNew({ ...task, missing: existing });
    if (!old) throw erased('The task that this Idempotency-Key made');
    const conflict = conflictWith(old, task, task.idempotency as Idempotency, this.keyring);
    if (conflict) throw conflict;
    return { existing };
  }
}
