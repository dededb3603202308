import { canonical, type EchoRedactor, Refusal, storeFull, taskNotFound } from '@holdline/core';
import {
  type Args,
  type Engine,
  newNonce,
  type ReadScope,
  type Reply,
  type TaskRecord,
  type View,
} from '@holdline/engine';
import type { Echoes } from './echoes.ts';
import { decryptedSpec, type TaskReads } from './reads.ts';

/** What a signal or a callback says. */
export interface SignalContent {
  status: 'completed' | 'failed';
  /** JSON text. */
  result?: string;
  /** A sentence, on a failure. */
  error?: string;
}

/** What a signal or a callback says that does not end the task. */
export type NotYet = Pick<Args<'signal'>, 'progress' | 'lastHeard' | 'pollNow'>;

function wasEndedBy({ state, result = 'null' }: TaskRecord, signal: SignalContent): boolean {
  const given = signal.result ?? 'null';
  if (state.status !== signal.status || state.error !== signal.error?.toWellFormed()) return false;
  return result === given || canonical(result) === canonical(given);
}

/** What a caller can do to a task that exists. Each answers with the task, or throws a Refusal. A repeat of a `nonce` changes nothing. */
export class TaskCommands {
  constructor(
    private readonly engine: Engine,
    private readonly tasks: TaskReads,
    private readonly echoes: Echoes,
  ) {}

  /** Reaches the latest retry: `by` a token, the latest that has that token. */
  async signal(first: TaskRecord, content: SignalContent, by: 'id' | 'token', scope?: ReadScope): Promise<TaskRecord> {
    const [id, redactor] = [first.id, await this.redactorFor(first)];
    const { status, result, error } = content;
    const signal = { status, result: result && redactor.inJson(result), error: error && redactor.inText(error) };
    const args = { id, nonce: newNonce(), view: 'outcome' as const, byId: by === 'id', ...signal };
    const reply = await this.engine.commands.run('signal', args);
    const { refused } = reply.result;
    // A try that is only passed must not hold memory until the answer is sent.
    const task = await this.taskOf(reply, 'outcome', refused === 'retried' ? undefined : scope);
    if (refused === 'retried' && !(task.state.signalled && wasEndedBy(task, signal))) {
      return this.signal(await this.retryOf(task), content, by, scope);
    }
    if (refused === 'store_full') throw storeFull('too full for this result');
    if (refused === 'late') {
      const message = `The task has already ended as ${task.state.status}. Its first late signal is kept as lateSignal.`;
      throw new Refusal(410, 'task_ended', message);
    }
    if (refused && !wasEndedBy(task, signal)) {
      const message = `A different signal has already ended the task as ${task.state.status}.`;
      throw new Refusal(409, 'already_signalled', message);
    }
    return task;
  }

  /** Reaches the same try as a signal does, and changes nothing in one that has ended. */
  async notYet(first: TaskRecord, notYet: NotYet, by: 'id' | 'token', scope?: ReadScope): Promise<TaskRecord> {
    const [id, redactor] = [first.id, await this.redactorFor(first)];
    const progress = notYet.progress && redactor.inJson(notYet.progress);
    const lastHeard = notYet.lastHeard && redactor.inText(notYet.lastHeard);
    const args = { id, nonce: newNonce(), view: 'outcome' as const, byId: by === 'id', ...notYet, progress, lastHeard };
    const reply = await this.engine.commands.run('signal', args);
    if (reply.result.refused !== 'retried') return this.taskOf(reply, 'outcome', scope);
    return this.notYet(await this.retryOf(await this.taskOf(reply, 'outcome')), notYet, by, scope);
  }

  async cancel(id: string, view: View, scope?: ReadScope, nonce = newNonce()): Promise<TaskRecord> {
    const reply = await this.engine.commands.run('cancel', { id, nonce, view });
    const task = await this.taskOf(reply, view, scope);
    if (reply.result.refused)
      throw new Refusal(409, 'task_ended', `The task has already ended as ${task.state.status}.`);
    return task;
  }

  async notify(id: string, view: View, scope?: ReadScope, nonce = newNonce()): Promise<TaskRecord> {
    const reply = await this.engine.commands.run('notify', { id, nonce, view });
    const task = await this.taskOf(reply, view, scope);
    const { refused } = reply.result;
    if (refused === 'not_ended') {
      throw new Refusal(409, 'not_ended', `The task is still ${task.state.status}. Its webhook is sent when it ends.`);
    }
    if (refused) throw new Refusal(409, 'no_webhook', 'The task has no onCompleteUrl, so there is no webhook to send.');
    return task;
  }

  async deleteWebhook(id: string, view: View, scope?: ReadScope, nonce = newNonce()): Promise<TaskRecord> {
    const reply = await this.engine.commands.run('deleteWebhook', { id, nonce, view });
    const task = await this.taskOf(reply, view, scope);
    if (reply.result.refused)
      throw new Refusal(409, 'not_owed', 'The task owes no webhook, so there is none to give up.');
    return task;
  }

  /** Stops the task, with no webhook, and erases it. */
  async delete(id: string, nonce?: string): Promise<{ id: string }> {
    await this.engine.commands.erase(id, nonce);
    return { id };
  }

  /** The latest retry may have other headers than the try whose token it has. */
  private async redactorFor(first: TaskRecord): Promise<EchoRedactor> {
    const latest = first.state.tokenPassed && (await this.tasks.find(await this.tasks.holderOfToken(first), 'spec'));
    return this.echoes.ofTask((latest ? [first, latest] : [first]).map(decryptedSpec));
  }

  private async retryOf({ state }: TaskRecord): Promise<TaskRecord> {
    const retry = await this.tasks.findTry(state.retriedAs as string);
    if (!retry) throw taskNotFound();
    return retry;
  }

  private async taskOf(reply: Reply, view: View, scope?: ReadScope): Promise<TaskRecord> {
    const task = await this.engine.reader.taskOf(reply, view, scope);
    if (!task) throw taskNotFound();
    return task;
  }
}
