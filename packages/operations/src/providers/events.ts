// Brings a provider's events and the tasks that wait for them together, whichever comes first.
//
// An event is kept on its provider's shard, under the id in it, and a task leaves its own id there. Whoever adds either
// then delivers: it assigns the oldest event to one task, applies it as a signal, and only then drops it. Each step is
// safe to repeat, and is repeated after a crash: by the provider, which got no 200, or by the task's next attempt.
import { hash } from 'node:crypto';
import {
  asRefusal,
  EchoRedactor,
  excerpt,
  hideInText,
  Message,
  REDACTED,
  Refusal,
  storeFull,
  toMs,
} from '@holdline/core';
import { type Args, type Chore, type Engine, HistoryError, readEvent, type TaskRecord } from '@holdline/engine';
import { isEnding, type ProviderEvent } from '@holdline/protocol';
import type { TaskCommands } from '../tasks/commands.ts';
import { type Echoes, ownCredentials } from '../tasks/echoes.ts';
import { applyMessage } from '../tasks/messages.ts';
import type { TaskReads } from '../tasks/reads.ts';
import { digest } from '../tasks/repeats.ts';
import type { Provider } from './provider.ts';

/** The events of one provider that have one id in them. */
interface Subject {
  provider: string;
  subject: string;
}

const MOST_KEPT_BYTES = 64 * 2 ** 20;
const MAX_LISTED_BODY = 4096;
const MAX_LISTED_ID = 500;

export class Events {
  constructor(
    private readonly engine: Engine,
    private readonly tasks: TaskReads,
    private readonly commands: TaskCommands,
    private readonly echoes: Echoes,
    /** In seconds. */
    private readonly retention: number,
  ) {}

  readonly chore: Chore = async (shard) => (await shard.runChore('pruneEvents', {})).result.more;

  /** Resolves once the event has reached its task, or is kept for one. `signedId` tells apart events with one body. */
  async receive(provider: Provider, message: Message, signedId = ''): Promise<void> {
    const id = message.textAt(provider.record.events?.idPath as string);
    const redactor = await this.echoes.ofProvider(provider);
    const { response } = message;
    const summary = {
      id: id ? excerpt(id, MAX_LISTED_ID) : null,
      body: excerpt(redactor.inText(response.body), MAX_LISTED_BODY),
    };
    const args = {
      provider: provider.name,
      subject: id ? digest(id) : undefined,
      digest: digest(`${signedId} ${hash('sha256', response.body)}`),
      event: id ? redactor.inJson(JSON.stringify(response)) : '',
      summary: JSON.stringify(summary),
      mostBytes: MOST_KEPT_BYTES,
    };
    const { refused, isAwaited } = (await this.engine.shards.named(provider.name).run('addEvent', args)).result;
    if (refused === 'store_full') throw storeFull('too full for this event');
    if (refused) {
      const limit = `${MOST_KEPT_BYTES / 2 ** 20} MiB of this provider's events from the last hour match no task`;
      throw new Refusal(503, 'events_full', `${limit}. Try again later, and send fewer kinds of event.`, 60);
    }
    if (isAwaited)
      await this.deliver({ provider: provider.name, subject: args.subject as string }, { ...args, message });
  }

  /** From now on, and for as long as the task is kept, events with this id reach it. */
  private async subscribe({ id: task, spec }: TaskRecord, id: string): Promise<Subject> {
    const subject = { provider: spec.provider as string, subject: digest(id) };
    const delayMs = Math.max((spec.delayUntil ?? 0) - Date.now(), 0);
    const forMs = delayMs + toMs((spec.maxWaitTime ?? 0) + (spec.retention ?? this.retention));
    await this.engine.shards.named(subject.provider).run('awaitEvents', { ...subject, id: task, forMs });
    return subject;
  }

  /** For a task that was just made, if it knows its id already. Should this fail, the worker does it after the call. */
  async subscribeNew(task: TaskRecord): Promise<void> {
    const id = task.spec.eventConfig?.id;
    if (id) await this.subscribe(task, id).catch(asRefusal);
  }

  /** Also applies the events that came before. */
  async catchUp(task: TaskRecord, id: string): Promise<void> {
    await this.deliver(await this.subscribe(task, id));
  }

  /** Newest first. For the read key, secrets are hidden by their names. */
  async list({ name: provider }: Provider, isForReadKey = false): Promise<ProviderEvent[]> {
    const { events } = (await this.engine.shards.named(provider).run('listEvents', { provider })).result;
    const shown = events.reverse().map(async ({ summary, at, task = null }) => {
      const { id, body } = JSON.parse(summary);
      // Which task's credentials it might echo was not known when it came, and is not once that task is gone.
      const spec = task && (await this.tasks.find(task, 'spec'))?.spec;
      const withoutSpec = task ? REDACTED : body;
      const text = spec ? new EchoRedactor(ownCredentials(spec)).inText(body) : withoutSpec;
      return { id, task, receivedAt: new Date(at).toISOString(), body: isForReadKey ? hideInText(text) : text };
    });
    return Promise.all(shown);
  }

  /** `known` is an event that need not be read back. */
  private async deliver(subject: Subject, known?: { digest: string; message: Message }): Promise<void> {
    const shard = this.engine.shards.named(subject.provider);
    for (;;) {
      const next = (await shard.run('nextEvent', subject)).result;
      if (!next.digest) return;
      const event = { ...subject, digest: next.digest };
      const assignee =
        next.assignee ??
        (await shard.run('assignEvent', { ...event, ...(await this.choose(next.tasks)) })).result.assignee;
      if (!assignee) continue;
      const message = event.digest === known?.digest ? known.message : await this.read(event);
      if (message) await this.apply(assignee, message);
      await shard.run('finishEvent', event);
    }
  }

  /** Undefined if another process has delivered it meanwhile. */
  private async read(event: Args<'finishEvent'>): Promise<Message | undefined> {
    const text = await readEvent(this.engine, this.engine.shards.named(event.provider), event);
    return text ? new Message(JSON.parse(text)) : undefined;
  }

  /** The oldest task that has not ended, or else the newest, for which the event is late. Those before it are done with. */
  private async choose(ids: string[]): Promise<{ id?: string; ended: string[] }> {
    let last: { id: string; ended: string[] } | undefined;
    let unavailable: unknown;
    for (const [index, id] of ids.entries()) {
      // A task in the history has ended, so one that waits must not depend on it.
      const task = await this.latestTry(id).catch((error) => {
        if (!(error instanceof HistoryError)) throw error;
        unavailable = error;
      });
      if (!task) continue;
      last = { id: task.id, ended: ids.slice(0, index) };
      if (!isEnding(task.state.status)) return last;
    }
    if (unavailable) throw unavailable;
    return last ?? { ended: ids };
  }

  private async latestTry(id: string): Promise<TaskRecord | undefined> {
    const first = await this.tasks.findTry(id);
    return first?.state.tokenPassed ? this.tasks.find(await this.tasks.holderOfToken(first), 'state') : first;
  }

  private async apply(id: string, message: Message): Promise<void> {
    const task = await this.tasks.find(id, 'spec');
    const rule = task?.spec.eventConfig;
    if (!rule) return;
    await applyMessage({ commands: this.commands, tasks: this.tasks }, task, { rule, message }).catch((error) => {
      // The task has ended. It has kept the event if that was late, and sending it again would change nothing.
      if (!(error instanceof Refusal && error.status < 500)) throw error;
    });
  }
}
