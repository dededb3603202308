import { hideInJson, hideInText } from '@holdline/core';
import type { TaskRecord, TaskState } from '@holdline/engine';
import { TaskReads } from './reads.ts';

function hideInState(state: TaskState): TaskState {
  const withHidden = <Part extends { error?: string }>(part: Part): Part =>
    part.error ? { ...part, error: hideInText(part.error) } : part;
  const { attempts, late } = state;
  return { ...withHidden(state), attempts: attempts?.map(withHidden), late: late && withHidden(late) };
}

/** The task as the read key and the dashboard see it: without the values under names such as `client_secret`. */
export function withSecretsHidden(task: TaskRecord): TaskRecord {
  const { spec, state, body } = task;
  const hidden: TaskRecord = {
    ...task,
    spec: {
      ...spec,
      metadata: spec.metadata && hideInJson(spec.metadata),
      nested: spec.nested && hideInJson(spec.nested),
    },
    state: hideInState(state),
    body: body && (spec.content === 'body' ? hideInText(body) : hideInJson(body)),
  };
  for (const name of ['result', 'response', 'lateResult', 'progress'] as const)
    hidden[name] &&= hideInJson(hidden[name]);
  return hidden;
}

export class ReadKeyTaskReads extends TaskReads {
  protected override prepare(task: TaskRecord): TaskRecord {
    return withSecretsHidden(task);
  }
}
