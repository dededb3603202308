import { type Keyring, storeFull } from '@holdline/core';
import {
  type Args,
  type Engine,
  newTaskId,
  type ScheduleStep,
  type Shard,
  shardOf,
  type TaskRecord,
} from '@holdline/engine';
import type { Events } from '../providers/events.ts';
import type { ReadyTask } from '../tasks/create.ts';
import { createArgs, shardName } from '../tasks/create-args.ts';

type Origin = Omit<NonNullable<Args<'create'>['origin']>, 'message'>;

/** A message that this worker has claimed. The engine's ops/messages.ts says why its task is made exactly once. */
export class Claim {
  /** Whether Redis has been told that it is dealt with. */
  isFinished = false;
  /** An id that the message may still have, and that no task has or will. */
  private revoked?: string;
  private readonly shard: Shard;
  private readonly proof: { id: string; fencingToken: string };

  constructor(
    readonly message: TaskRecord,
    private readonly engine: Engine,
    private readonly events: Events,
    private readonly keyring: Keyring,
  ) {
    this.shard = engine.shards.of(message.id);
    this.proof = { id: message.id, fencingToken: message.state.webhookRequest?.fencingToken as string };
  }

  /** If an earlier claim was cut short, makes sure that it makes no task from now on. If it has made one, that is all. */
  async recover(): Promise<void> {
    const { assignment } = this.message.state;
    // A schedule may have changed since, so its next step is worked out anew.
    const step = assignment?.step && { ...assignment.step, dueAt: assignment.step.after };
    if (assignment) await this.revoke(assignment.task, step);
  }

  async finish(step?: ScheduleStep, task?: string): Promise<void> {
    const { isTaken } = (await this.shard.run('finishMessage', { ...this.proof, step, task })).result;
    this.isFinished = true;
    if (isTaken && this.revoked) await this.forget(this.revoked);
  }

  /** Makes the task and finishes, unless the claim has been lost. Answers false if the task's queue is full. */
  async makeTask(task: ReadyTask, origin: Origin, step?: ScheduleStep): Promise<boolean> {
    const { shards } = this.engine;
    const name = shardName(task);
    const args = createArgs(newTaskId(name ? shards.indexFor(name) : shardOf(this.message.id)), task, this.keyring);
    const refused = await (shards.of(args.id) === this.shard
      ? this.makeHere(args, task, origin, step)
      : this.makeElsewhere(args, task, origin, step));
    if (refused === 'store_full') throw storeFull('too full for a follow-up or a run');
    const { spec } = task;
    if (!refused && spec.eventConfig) await this.events.subscribeNew({ id: args.id, spec, state: args.state });
    return refused !== 'queue_full';
  }

  private async makeHere(
    args: Args<'create'>,
    task: ReadyTask,
    origin: Origin,
    step?: ScheduleStep,
  ): Promise<string | undefined> {
    const message = { ...this.proof, step };
    const { refused } = (await this.shard.run('create', { ...args, origin: { ...origin, message } }, task)).result;
    this.isFinished = !refused;
    return refused;
  }

  private async makeElsewhere(
    args: Args<'create'>,
    task: ReadyTask,
    origin: Origin,
    step?: ScheduleStep,
  ): Promise<string | undefined> {
    const { id, spec, body = '', state } = args;
    const other = this.engine.shards.of(id);
    const wanted = { id, isFollowUp: origin.isFollowUp, queue: state.queue, bytes: spec.length + body.length };
    const reservation = (await other.run('reserve', wanted)).result;
    if (reservation.refused) return reservation.refused;
    if (!(await this.shard.run('assign', { ...this.proof, step, task: id })).result.isAssigned) {
      await this.forget(id);
      return 'not_owed';
    }
    if (this.revoked) await this.forget(this.revoked);
    const { refused } = (await other.run('create', { ...args, origin }, task)).result;
    await (refused ? this.revoke(id, step) : this.finish(step, id));
    return this.isFinished ? undefined : refused;
  }

  /** Finishes with `step` if the id has been used. */
  private async revoke(id: string, step?: ScheduleStep): Promise<void> {
    const { wasUsed } = (await this.engine.shards.of(id).run('revoke', { id })).result;
    if (wasUsed) await this.finish(step, id);
    else this.revoked = id;
  }

  private async forget(id: string): Promise<void> {
    await this.engine.shards.of(id).run('revoke', { id, forget: true });
  }
}
