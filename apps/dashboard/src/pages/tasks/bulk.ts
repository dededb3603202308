// Actions on all tasks that match a filter. Each goes a second at a time, so the page shows how far it is and can stop it.
import { invalid, Refusal } from '@holdline/core';
import { actOnTasks, type Context, check, type ListQuery, toListQuery } from '@holdline/operations';
import { type BulkRequest, isEnding, MAX_BULK_TASKS } from '@holdline/protocol';
import { taskFilter } from '@holdline/protocol/schemas';
import type { Action, Confirmation, Fields, Outcome, Page, View } from '../../console/page.ts';
import { pathTo } from '../../paths.ts';
import { actionForm, confirmButton, hiddenFields } from '../../ui/actions.ts';
import { counted, wholeNumber } from '../../ui/format.ts';
import { type Content, html } from '../../ui/html.ts';
import { card, facts, linkButton, progress } from '../../ui/parts.ts';
import { filterIn, toFilter, UNENDED } from './filter.ts';

type Name = Exclude<BulkRequest['action'], 'retry'>;

export interface Wording {
  /** Each has a place for "3 tasks". */
  ask: string;
  done: string;
  button: string;
  effect: string;
  /** The tasks of a query that it can be done to. Undefined if there can be none. */
  narrow(query: ListQuery): ListQuery | undefined;
}

const STEP_MS = 1000;

const hasEndings = ({ status }: ListQuery): boolean => status?.some(isEnding) ?? true;

export const WORDINGS: Record<Name, Wording> = {
  cancel: {
    ask: 'Cancel %s',
    done: 'Cancelled %s.',
    button: 'Cancel',
    effect:
      'A call in flight is cut off, and the target may have acted on it. The webhook is sent, and no follow-up is made.',
    narrow({ status = UNENDED, ...rest }) {
      const unended = status.filter((each) => !isEnding(each));
      return unended.length > 0 && !rest.webhook ? { ...rest, status: unended } : undefined;
    },
  },
  notify: {
    ask: 'Send the webhook of %s again',
    done: 'The webhook of %s is on its way again.',
    button: 'Send webhooks again',
    effect: 'Each goes under a new webhook-id, so its receiver takes it as a new one.',
    narrow: (query) => (hasEndings(query) ? { ...query, webhook: query.webhook ?? 'failed' } : undefined),
  },
  deleteWebhook: {
    ask: 'Give up the webhook of %s',
    done: 'Gave up the webhook of %s.',
    button: 'Give up webhooks',
    effect: 'It is tried no more, and counts as failed.',
    narrow: (query) => (query.webhook === 'pending' ? query : undefined),
  },
  delete: {
    ask: 'Delete %s',
    done: 'Deleted %s.',
    button: 'Delete',
    effect:
      'The request and its result are erased for good, also from the history. One that has not ended stops, with no webhook.',
    narrow: (query) => query,
  },
};

function queryFor(name: Name, { query }: View): ListQuery {
  const filter = check(taskFilter, toFilter(filterIn(query)), 'The filter');
  if (Object.values(filter).every((value) => value === undefined))
    throw invalid('Choose the tasks with a filter first.');
  const narrowed = WORDINGS[name].narrow(toListQuery(filter));
  if (!narrowed) throw invalid('This cannot be done to the tasks of this filter.');
  return narrowed;
}

async function confirm(name: Name, view: View): Promise<Confirmation> {
  const { context, recent } = view;
  const [query, { ask, effect }] = [queryFor(name, view), WORDINGS[name]];
  // Tasks that are made after the count stay out.
  const { value, isPartial } = await recent.read(['count', query], { count: 0, until: 0 }, async (onProgress) => {
    const until = Math.min(query.until ?? Infinity, Date.now());
    return {
      until,
      count: await context.tasks.count({ ...query, until }, (count) => onProgress(() => ({ count, until }))),
    };
  });
  const taken = { ...filterIn(view.query), status: query.status?.join(', '), webhook: query.webhook };
  const content = html`${facts(taken)}<p>${effect}</p>`;
  if (isPartial) return { title: `Counting… ${counted(value.count)} so far`, content, refresh: 'soon' };
  if (value.count === 0) return { title: 'There is no such task', content: facts(taken) };
  const button = ask.replace('%s', counted(value.count));
  return { title: `${button}?`, content, button, fields: { until: `${value.until}`, total: `${value.count}` } };
}

function underWay(name: Name, view: View, state: Fields): Page {
  const [done, total] = [Number(state.done), Number(state.total)];
  const { key, ...carried } = state;
  const controls = html`${hiddenFields(carried)}<div class="buttons"><noscript><button class="btn btn-primary">Go on</button></noscript>${linkButton(view.url, 'Stop')}</div>`;
  const content = html`
    <p>${wholeNumber(done)} of ${wholeNumber(total)} are done. It stops when you leave this page.</p>
    <p>${progress('Done', done, total)}</p>
    ${actionForm(view.url, name, controls, html`data-goes-on`, key)}`;
  return {
    title: WORDINGS[name].ask.replace('%s', counted(total)),
    content: card('Under way', content),
    refresh: 'never',
  };
}

/** Newest first, so that a queue does not start its next task. */
async function step(name: Name, context: Context, fields: Fields, view: View): Promise<Outcome | Page> {
  const { until, total, key } = fields;
  if (!(Number(until) > 0)) throw invalid('Confirm the count first.');
  const query = { ...queryFor(name, view), until: Number(until), limit: MAX_BULK_TASKS };
  let [cursor, done, passed] = [fields.cursor, Number(fields.done ?? 0), Number(fields.passed ?? 0)];
  const end = performance.now() + STEP_MS;
  do {
    const { tasks, pagination } = await context.tasks.list({ ...query, cursor });
    const outcomes = await actOnTasks(context, { action: name, tasks: tasks.map(({ id }) => ({ id })) }, key);
    const refused = outcomes.filter((outcome) => outcome instanceof Refusal).length;
    [cursor, done, passed] = [pagination.nextCursor ?? undefined, done + tasks.length - refused, passed + refused];
  } while (cursor && performance.now() < end);
  if (cursor) return underWay(name, view, { until, total, key, cursor, done: `${done}`, passed: `${passed}` });
  const rest = passed > 0 ? ` ${counted(passed)} had moved on meanwhile.` : '';
  return { notice: WORDINGS[name].done.replace('%s', counted(done)) + rest, to: pathTo('tasks', filterIn(view.query)) };
}

const NAMES = Object.keys(WORDINGS) as Name[];

export const BULK_ACTIONS: Record<string, Action> = Object.fromEntries(
  NAMES.map((name): [string, Action] => [
    name,
    { confirm: (view) => confirm(name, view), run: (...args) => step(name, ...args) },
  ]),
);

export function bulkButtons(view: View, filter: Fields, query: ListQuery): Content {
  // The times of a replay are those of failing, so its own page asks for them.
  const { since: _since, until: _until, status: _status, ...untimed } = filter;
  const retryable = (query.status ?? ['failed', 'timeout']).filter(
    (status) => isEnding(status) && status !== 'completed',
  );
  const retry =
    retryable.length > 0 && linkButton(pathTo('replay', { ...untimed, status: retryable.join() }), 'Retry…');
  const others = NAMES.map(
    (name) => WORDINGS[name].narrow(query) && confirmButton(view, name, WORDINGS[name].button, pathTo('tasks', filter)),
  );
  return view.canWrite && html`<div class="buttons">All that match: ${retry}${others}</div>`;
}
