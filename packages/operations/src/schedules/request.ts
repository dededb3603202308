// From the request that sets a schedule to what is stored: the rules that its schema cannot hold.
import { changeNested, hasRedacted, invalid, joinObject, REDACTED, toMs, within } from '@holdline/core';
import type { ScheduleSettings } from '@holdline/engine';
import { splitObject } from '@holdline/protocol';
import { scheduleRequest } from '@holdline/protocol/schemas';
import { check } from '../check.ts';
import type { Context } from '../context.ts';
import type { JsonObject } from '../tasks/new-task.ts';
import { toNewTask } from '../tasks/request.ts';
import { Crontab } from './crontab.ts';

export interface NewSchedule {
  settings: ScheduleSettings;
  /** `{task}`, as nested requests. */
  nested: string;
  publicUrl: string;
}

export async function toNewSchedule(context: Context, { value, texts }: JsonObject): Promise<NewSchedule> {
  const { cron, timezone, overlap, catchUp, jitter, task } = check(scheduleRequest, value);
  const crontab = Crontab.read(cron, timezone);
  if (task.idempotencyKey)
    throw invalid('task.idempotencyKey would make every run the same one. Drop it: each run is made once.');
  if (task.delayUntil) throw invalid('task.delayUntil is one time, and a schedule has many. Use delay.');

  const nested = changeNested(joinObject([['task', texts.get('task') as string]]));
  if (hasRedacted(nested)) {
    throw invalid(`task has ${REDACTED} in place of a credential. Send all credentials every time.`);
  }

  const request = { value: value.task as JsonObject['value'], texts: splitObject(texts.get('task') as string) };
  const newTask = within('task', () => toNewTask(context, request, {}));
  if ('providers' in newTask) {
    const providers = await context.providers.findAll(newTask.providers);
    within('task', () => newTask.with(providers));
  }
  const settings = { cron: crontab.cron, timezone: crontab.timezone, overlap, catchUp, jitterMs: toMs(jitter) };
  return { settings, nested, publicUrl: context.publicUrl };
}
