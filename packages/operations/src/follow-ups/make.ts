// Carries out the message that a task's ending owes for its follow-up.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { nestedRequests } from '@holdline/core';
import type { TaskRecord } from '@holdline/engine';
import { MAX_TASK_BYTES } from '@holdline/protocol';
import type { Context } from '../context.ts';
import type { Claim } from '../messages/claim.ts';
import { toLaterTask } from '../messages/later-task.ts';
import { decryptedSpec } from '../tasks/reads.ts';
import { filled, inheriting, pathsRead, readerOf, type Values } from './fill.ts';
import type { Fields } from './nested.ts';

/** Each value takes a pass over the text that it is in, so others get a turn between those of a large task. */
const LARGE_TASK_BYTES = 100_000;

/** It stops at more than a task can hold, which then fails the follow-up. */
async function readValues(previous: TaskRecord, fields: Fields): Promise<Values> {
  const values: Values = new Map();
  const paths = pathsRead(fields);
  const read = paths.length > 0 ? readerOf(previous) : undefined;
  let length = 0;
  for (const path of paths) {
    const value = length > 2 * MAX_TASK_BYTES ? undefined : read?.(path);
    values.set(path, value);
    length += value?.length ?? 0;
    if ((previous.state.bytes ?? 0) > LARGE_TASK_BYTES) await nextTurn();
  }
  return values;
}

async function makeFrom(context: Context, claim: Claim, previous: TaskRecord): Promise<void> {
  const { id, state } = previous;
  const spec = decryptedSpec(previous);
  const fields = inheriting(nestedRequests(spec.nested).get(state.status) as Fields, spec.metadata, state.group);
  const values = await readValues(previous, fields);
  const { task, failure } = await toLaterTask(context, spec, fields, () => filled(fields, values));
  task.spec.previousTask = id;
  await claim.makeTask(task, { isFollowUp: true, isCounted: claim.message.state.group !== undefined, failure });
}

export async function makeFollowUp(context: Context, claim: Claim): Promise<void> {
  const releases: (() => void)[] = [];
  try {
    const id = claim.message.state.previous as string;
    const previous = await context.tasks.find(id, 'all', (release) => releases.push(release));
    await (previous?.state.owesFollowUp ? makeFrom(context, claim, previous) : claim.finish());
  } finally {
    for (const release of releases) release();
  }
}
