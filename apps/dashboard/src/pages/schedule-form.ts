import { hideInJson, invalid, REDACTED } from '@holdline/core';
import { check, type TaskRecord, toNewSchedule } from '@holdline/operations';
import { findField, type Schedule } from '@holdline/protocol';
import { scheduleName } from '@holdline/protocol/schemas';
import type { Action, Fields, View } from '../console/page.ts';
import { paths } from '../paths.ts';
import { type Field, form, optionsOf } from '../ui/form.ts';
import type { Content } from '../ui/html.ts';
import { asRequest, requestText } from '../ui/typed.ts';
import { assertKnowsPublicUrl, TASK_FIELDS, taskFieldsOf, typedTask } from './tasks/request-form.ts';

const NAME: Field = { name: 'name', label: 'Name', isRequired: true };
const FIELDS: Field[] = [
  {
    name: 'cron',
    label: 'Cron',
    isRequired: true,
    hint: 'Minute, hour, day, month and weekday, as in 30 2 * * MON-FRI. Or @daily.',
  },
  { name: 'timezone', label: 'Time zone', options: optionsOf(['UTC', ...Intl.supportedValuesOf('timeZone')]) },
  {
    name: 'overlap',
    label: 'While a run has not ended',
    type: 'select',
    options: { skip: 'Skip the next', allow: 'Run beside it' },
  },
  {
    name: 'catchUp',
    label: 'Of missed runs, make',
    type: 'select',
    options: { latest: 'The latest', all: 'All', none: 'None' },
  },
  { name: 'jitter', label: 'Jitter, in seconds', type: 'number' },
  { name: 'task', label: 'The task of each run', type: 'heading', paths: [] },
  ...TASK_FIELDS,
];

/** With its credentials, and its values under secret names, redacted. */
export function shownTaskOf({ spec }: TaskRecord): string {
  return hideInJson(findField(spec.nested as string, 'task') as string);
}

export function newScheduleForm(view: View): Content {
  return form(view, 'save', [NAME, ...FIELDS], { timezone: 'UTC' }, 'Make the schedule');
}

export function scheduleForm(
  view: View,
  { cron, timezone, overlap, catchUp, jitter }: Omit<Schedule, 'task'>,
  task: string,
): Content {
  const values = { cron, timezone, overlap, catchUp, jitter: `${jitter}`, ...taskFieldsOf(task) };
  return form(view, 'save', FIELDS, values, 'Save the schedule');
}

function isAsShown(fields: Fields, stored: TaskRecord): boolean {
  return typedTask(fields) === typedTask(taskFieldsOf(shownTaskOf(stored)));
}

/** A task that is left as it was shown keeps its secrets. Any change needs them again, so none can be sent elsewhere. */
export const save: Action = {
  async run(context, fields, view) {
    assertKnowsPublicUrl(view);
    const name = check(scheduleName, view.query.name ?? fields.name, 'name');
    const stored = await context.schedules.find(name);
    const isKept = stored !== undefined && isAsShown(fields, stored);
    if (stored && !view.query.name && !isKept) throw invalid('name is taken. Open that schedule to change it.');
    const hidden = !isKept && TASK_FIELDS.find((field) => fields[field.name]?.includes(REDACTED));
    if (hidden) throw invalid(`${hidden.name} has ${REDACTED}. The task has changed, so type its secrets again.`);

    const { cron, timezone, overlap, catchUp, jitter } = fields;
    const task = isKept ? await context.schedules.writtenTask(name) : typedTask(fields);
    const request = asRequest(requestText({ cron, timezone, overlap, catchUp, jitter }, { task }));
    await context.schedules.put(name, await toNewSchedule(context, request));
    return { notice: 'The schedule is saved. Its next runs are below.', to: paths.schedule(name) };
  },
};
