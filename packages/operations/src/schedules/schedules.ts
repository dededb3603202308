import { hash } from 'node:crypto';
import { type Keyring, nestedRequests, Refusal, storeFull } from '@holdline/core';
import {
  BASE_SPEC,
  decryptSpec,
  type Engine,
  encodeSpec,
  encryptSpec,
  type GroupUser,
  messageId,
  type ReadScope,
  type Shard,
  type TaskRecord,
  type TaskSummary,
} from '@holdline/engine';
import { findField } from '@holdline/protocol';
import type { Context } from '../context.ts';
import { type Fields, providersIn } from '../follow-ups/nested.ts';
import { type LaterTask, toLaterTask } from '../messages/later-task.ts';
import { unknownProvider } from '../providers/providers.ts';
import type { Creation } from '../tasks/create.ts';
import { decryptedSpec } from '../tasks/reads.ts';
import type { NewSchedule } from './request.ts';

const PAGE_SIZE = 100;

/** A schedule is a message on the shard of its name. These give it as it is stored, with its credentials redacted. */
export class Schedules {
  private readonly startedAt = performance.now();

  constructor(
    private readonly engine: Engine,
    private readonly keyring: Keyring,
  ) {}

  /** Since this process could first have made a run. */
  get runningForMs(): number {
    return performance.now() - this.startedAt;
  }

  async find(name: string, scope?: ReadScope): Promise<TaskRecord | undefined> {
    const [id, shard] = this.placeOf(name);
    return this.engine.reader.taskOf(await shard.run('read', { ids: [id], view: 'spec' }), 'spec', scope);
  }

  async get(name: string, scope?: ReadScope): Promise<TaskRecord> {
    const schedule = await this.find(name, scope);
    if (!schedule) throw new Refusal(404, 'not_found', 'No schedule has this name. GET /v1/schedules lists them.');
    return schedule;
  }

  /** A page of their states, by name. */
  async list(after = ''): Promise<{ schedules: TaskSummary[]; nextCursor: string | null }> {
    const { shards, reader } = this.engine;
    const { items, nextCursor } = await shards.page('listSchedules', { after, count: PAGE_SIZE }, ({ names }) =>
      names.map((name) => ({ name })),
    );
    return { schedules: await reader.summaries(items.map(({ name }) => this.placeOf(name)[0])), nextCursor };
  }

  /** Gives these schedules with their tasks to `use`, a group at a time. */
  load(schedules: TaskSummary[], use: GroupUser): Promise<void> {
    return this.engine.reader.load(schedules, 'spec', use);
  }

  /** Keeps a pause, and the runs so far. */
  async put(name: string, { settings, nested, publicUrl }: NewSchedule): Promise<TaskRecord> {
    const [id, shard] = this.placeOf(name);
    // Encryption binds a spec's credentials to its `targetUrl`.
    const spec = encryptSpec({ ...BASE_SPEC, targetUrl: id, nested, publicUrl }, this.keyring);
    const providers = providersIn(nested);
    const { result, tasks } = await shard.run('putSchedule', { id, name, settings, spec: encodeSpec(spec), providers });
    if (result.refused === 'no_provider') throw unknownProvider(providers.join(' or '));
    if (result.refused) throw storeFull('above 80% of its maxmemory');
    return tasks[0] ? { ...tasks[0], spec } : this.get(name);
  }

  async setPaused(name: string, isPaused: boolean): Promise<TaskRecord> {
    const [id, shard] = this.placeOf(name);
    await shard.run('pauseSchedule', { id, isPaused });
    return this.get(name);
  }

  /** Its tasks go on. Safe to repeat. */
  async delete(name: string): Promise<void> {
    const [id, shard] = this.placeOf(name);
    await shard.run('deleteSchedule', { id });
  }

  /** Makes a run for this moment, whatever `overlap` says, and even in a pause. */
  async run(context: Context, name: string, idempotencyKey?: string): Promise<Creation> {
    const schedule = await this.decrypted(name);
    const at = Date.now();
    const { task, failure } = await this.taskFor(context, schedule, at);
    if (failure) throw new Refusal(409, 'cannot_run', `The schedule's task can no longer be made. ${failure}`);
    if (idempotencyKey) task.idempotency = { key: `${schedule.id} ${idempotencyKey}`, texts: new Map() };
    const creation = await context.creator.create(task);
    const [id, shard] = this.placeOf(name);
    if ('created' in creation) await shard.run('addRun', { id, task: creation.created.id, at });
    return creation;
  }

  /** Its task as it was written, with its credentials. For a change that leaves the task as it is. */
  async writtenTask(name: string): Promise<string> {
    const { nested } = decryptedSpec(await this.decrypted(name));
    return findField(nested as string, 'task') as string;
  }

  /** For a schedule that has been decrypted. */
  async taskFor(context: Context, schedule: TaskRecord, at: number): Promise<LaterTask> {
    const spec = decryptedSpec(schedule);
    const later = await toLaterTask(context, spec, nestedRequests(spec.nested).get('task') as Fields);
    later.task.spec.schedule = { name: schedule.state.schedule?.name as string, at };
    return later;
  }

  /** A task that Redis does not have has ended, so this does not depend on the history. */
  async unendedOf(ids: string[]): Promise<string[]> {
    const reads = ids.map((id) => this.engine.shards.of(id).run('read', { ids: [id], view: 'state' }));
    return (await Promise.all(reads)).flatMap(({ tasks: [task] }) => (task && !task.state.endedAt ? task.id : []));
  }

  private async decrypted(name: string): Promise<TaskRecord> {
    const schedule = await this.get(name);
    return { ...schedule, spec: decryptSpec(schedule.spec, this.keyring) };
  }

  private placeOf(name: string): [id: string, shard: Shard] {
    const { shards } = this.engine;
    return [messageId(`schedule-${hash('sha256', name).slice(0, 32)}`, shards.indexFor(name)), shards.named(name)];
  }
}
