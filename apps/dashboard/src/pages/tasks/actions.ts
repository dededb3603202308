// What can be done to one task, and the controls for those that its state allows.
import { actOnTasks, assertTakesSignals, barToRetry, check, type TaskRecord, toSignal } from '@holdline/operations';
import { isEnding } from '@holdline/protocol';
import { retryRequest, signalRequest } from '@holdline/protocol/schemas';
import type { Action, View } from '../../console/page.ts';
import { paths, pathTo } from '../../paths.ts';
import { actionButton, confirmButton } from '../../ui/actions.ts';
import { type Field, form } from '../../ui/form.ts';
import { shortened } from '../../ui/format.ts';
import { type Content, html } from '../../ui/html.ts';
import { card, disclosure, facts } from '../../ui/parts.ts';
import { typedJson, typedPairs } from '../../ui/typed.ts';
import { WORDINGS } from './bulk.ts';

export const RETRY_FIELDS: Field[] = [
  {
    name: 'headers',
    label: 'New headers',
    type: 'lines',
    isSecret: true,
    hint: 'Only to change one, such as a credential that was renewed. One on each line, as in Authorization: Bearer …',
  },
  {
    name: 'fresh',
    label: 'Use a new Idempotency-Key',
    type: 'checkbox',
    hint: 'The target then takes the call as a new one, and may do the work twice.',
  },
];

const DELAY: Field = { name: 'delay', label: 'Delay, in seconds', type: 'number' };
const SIGNAL_FIELDS: Field[] = [
  {
    name: 'status',
    label: 'The task has',
    type: 'select',
    options: { completed: 'Completed', failed: 'Failed', progress: 'Made progress' },
  },
  { name: 'error', label: 'Why it failed', shownWith: ['status', 'failed'] },
  { name: 'result', label: 'Result', type: 'lines', hint: 'JSON. It may be left empty.' },
];

const idIn = ({ params }: View): string => params.id as string;

/** One that can also be done to many. */
function plain(name: keyof typeof WORDINGS): Action {
  const { ask, done, effect } = WORDINGS[name];
  return {
    async confirm(view) {
      const { id, spec, state } = await view.context.tasks.get(idIn(view), 'spec');
      const content = html`${facts({ Task: id, Status: state.status, Target: shortened(spec.targetUrl) })}<p>${effect}</p>`;
      return { title: `${ask.replace('%s', 'this task')}?`, content, button: ask.replace('%s', '1 task') };
    },
    async run(context, { key }, view) {
      const [outcome] = await actOnTasks(context, { action: name, tasks: [{ id: idIn(view) }] }, key);
      if (outcome instanceof Error) throw outcome;
      return { notice: done.replace('%s', 'the task'), to: name === 'delete' ? pathTo('tasks') : undefined };
    },
  };
}

export const TASK_ACTIONS: Record<string, Action> = {
  cancel: plain('cancel'),
  notify: plain('notify'),
  deleteWebhook: plain('deleteWebhook'),
  delete: plain('delete'),
  retry: {
    async run({ creator, publicUrl }, { fresh, delay, headers }, view) {
      const request = check(retryRequest, { fresh, delay, headers: typedPairs('headers', headers, ':') });
      const creation = await creator.retry(idIn(view), request, view.knowsPublicUrl ? publicUrl : undefined);
      const id = 'created' in creation ? creation.created.id : creation.existing;
      return { notice: 'The task is retried, as a new one.', link: { text: 'Open the new task', to: paths.task(id) } };
    },
  },
  signal: {
    async run({ tasks, commands }, { status, error, result }, view) {
      const task = await tasks.get(idIn(view), 'spec');
      assertTakesSignals(task);
      const signal = toSignal(check(signalRequest, { status, error }), typedJson('result', result));
      const { state } = await ('status' in signal
        ? commands.signal(task, signal, 'id')
        : commands.notYet(task, signal, 'id'));
      return { notice: `The signal is taken. The task is ${state.status}.` };
    },
  },
};

function canRetry({ state }: TaskRecord): boolean {
  return isEnding(state.status) && state.status !== 'completed' && !state.retriedAs && !barToRetry(state);
}

export function taskButtons(view: View, task: TaskRecord): Content {
  const { status, webhook, unanswered } = task.state;
  return [
    canRetry(task) &&
      actionButton(view, 'retry', unanswered ? 'Retry all the same' : 'Retry', unanswered ? 'default' : 'primary'),
    !isEnding(status) && confirmButton(view, 'cancel', 'Cancel'),
    webhook &&
      actionButton(view, 'notify', webhook.status === 'pending' ? 'Try the webhook now' : 'Send the webhook again'),
    webhook?.status === 'pending' && confirmButton(view, 'deleteWebhook', 'Give up the webhook'),
    confirmButton(view, 'delete', 'Delete'),
  ];
}

export function taskForms(view: View, task: TaskRecord): Content {
  const signalling =
    task.spec.signal && !isEnding(task.state.status) && form(view, 'signal', SIGNAL_FIELDS, {}, 'Send the signal');
  const retrying = canRetry(task) && form(view, 'retry', [DELAY, ...RETRY_FIELDS], {}, 'Retry with these changes');
  return [
    signalling && card('Signal it', signalling),
    retrying && disclosure('Retry with changes', retrying, view.refused?.action === 'retry'),
  ];
}
