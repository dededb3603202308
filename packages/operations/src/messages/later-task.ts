// From a nested request to a task, at the time when it is made. Nobody is there to be refused then, so a request that is
// at fault makes a task that fails at once: it shows, it sends its webhook, and it has its own follow-up.
import { Refusal } from '@holdline/core';
import type { TaskSpec } from '@holdline/engine';
import type { Context } from '../context.ts';
import { type Fields, nameIn } from '../follow-ups/nested.ts';
import type { ReadyTask } from '../tasks/create.ts';
import { bareTask, toNestedTask } from '../tasks/new-task.ts';

export interface LaterTask {
  task: ReadyTask;
  failure?: string;
}

function orRefusal(make: () => ReadyTask): ReadyTask | Refusal {
  try {
    return make();
  } catch (error) {
    if (error instanceof Refusal && error.status < 500) return error;
    throw error;
  }
}

/** `owner` is the spec that had the request. `complete` gives the request with all that is still to be put in. */
export async function toLaterTask(
  context: Context,
  owner: TaskSpec,
  fields: Fields,
  complete = (): Fields => fields,
): Promise<LaterTask> {
  const provider = nameIn(fields, 'provider')?.trim();
  const providers = await context.providers.findAll(provider ? [provider] : []);
  const sent = { trace: owner, publicUrl: context.config.publicUrl ?? owner.publicUrl };
  const task = orRefusal(() => toNestedTask(context, complete(), sent, providers));
  if (!(task instanceof Refusal)) return { task };
  const asWritten = orRefusal(() => toNestedTask(context, fields, sent, providers));
  return { task: asWritten instanceof Refusal ? bareTask(fields, sent) : asWritten, failure: task.message };
}
