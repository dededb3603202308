import { check } from '@holdline/operations';
import type { Queue } from '@holdline/protocol';
import { queueName, queueSettings } from '@holdline/protocol/schemas';
import type { Action, Page, Route, View } from '../console/page.ts';
import { paths, pathTo } from '../paths.ts';
import { actionButton } from '../ui/actions.ts';
import { minutesShown, spanSwitch, trendChart } from '../ui/charts.ts';
import { type Field, form, searchBox } from '../ui/form.ts';
import { counted, roughDuration, shortened, wholeNumber } from '../ui/format.ts';
import { html } from '../ui/html.ts';
import { badge, card, columns, facts, figures, link, remark } from '../ui/parts.ts';
import { type Column, countColumn, pagedTable } from '../ui/table.ts';
import { MOST_RANKED_QUEUES, readQueues } from './readings.ts';

const FIELDS: Field[] = [
  { name: 'concurrency', label: 'Tasks at once', type: 'number', hint: 'Above 1, the strict order is given up.' },
  { name: 'maxLength', label: 'Longest backlog', type: 'number', hint: 'Beyond it, new tasks are refused.' },
  { name: 'max', label: 'Rate limit: calls', type: 'number', paths: ['rateLimit.max'], hint: 'Empty for no limit.' },
  { name: 'per', label: 'Rate limit: in so many seconds', type: 'number', paths: ['rateLimit.per'] },
];

export function isFull({ length, maxLength }: Queue): boolean {
  return maxLength !== null && length >= maxLength;
}

function stateOf(queue: Queue): string {
  if (queue.paused) return 'paused';
  return isFull(queue) ? 'full' : 'active';
}

function limitsOf({ concurrency, rateLimit, maxLength }: Queue): string {
  const rate = rateLimit && `${wholeNumber(rateLimit.max)} in ${rateLimit.per} s`;
  return [`${wholeNumber(concurrency)} at once`, rate, maxLength && `backlog of ${wholeNumber(maxLength)}`]
    .filter(Boolean)
    .join(', ');
}

const oldestOf = ({ oldestAge }: Queue): string => (oldestAge === null ? '' : roughDuration(oldestAge * 1000));

const COLUMNS: Column<Queue>[] = [
  { heading: 'Queue', kind: 'name', cell: ({ name }) => link(paths.queue(name), name) },
  { heading: 'State', cell: (queue) => badge(stateOf(queue)) },
  countColumn('Backlog', ({ length }) => length),
  countColumn('Running', ({ running }) => running),
  { heading: 'Longest wait', kind: 'number', cell: oldestOf },
  { heading: 'Limits', cell: limitsOf },
];

async function queuesPage(view: View): Promise<Page> {
  const { value, isPartial } = await readQueues(view);
  const { search = '' } = view.query;
  const found = value.filter(({ name }) => name.toLowerCase().includes(search.toLowerCase()));
  const isCut =
    value.length >= MOST_RANKED_QUEUES && ` Only the first ${wholeNumber(value.length)} by name are ranked.`;
  const content = html`
    ${remark(html`The longest wait comes first. Every name is a queue, so search for a new one to set it up.${isCut}${isPartial && ' Still reading…'}`)}
    ${search && !found.some(({ name }) => name === search) && html`<div>${link(paths.queue(search), `Open the queue ${search}`)}</div>`}
    ${pagedTable(view, found, COLUMNS, `No ${search && 'such '}queue has tasks, settings or a pause.`)}`;
  return {
    title: 'Queues',
    buttons: searchBox(view, 'Find a queue'),
    content,
    refresh: isPartial ? 'soon' : undefined,
  };
}

const nameIn = ({ query }: View): string => check(queueName, query.name, "A queue's name");

async function queuePage(view: View): Promise<Page> {
  const queue = await view.context.queues.get(nameIn(view));
  const { name, paused, length, running, concurrency, maxLength, rateLimit } = queue;
  const samples = await view.context.trends.ofQueue(queue, minutesShown(view));
  const values = {
    concurrency: `${concurrency}`,
    maxLength: maxLength?.toString(),
    max: rateLimit?.max.toString(),
    per: rateLimit?.per.toString(),
  };
  const content = html`
    ${figures([
      ['Backlog', wholeNumber(length), pathTo('tasks', { queue: name, status: 'pending,delayed' })],
      ['Running', wholeNumber(running), pathTo('tasks', { queue: name, status: 'processing' })],
      ['Longest wait', oldestOf(queue) || 'None'],
    ])}
    ${card('Settings', form(view, 'configure', FIELDS, values, 'Save the settings') ?? facts({ Limits: limitsOf(queue) }), link(pathTo('tasks', { queue: name }), 'All its tasks'))}
    ${spanSwitch(view)}
    ${columns(
      trendChart('Backlog', samples, { length: ['Not yet started', 'danger'] }),
      trendChart('Longest wait', samples, { oldestAge: ['In seconds', 'warning'] }),
      trendChart('Running, and the limit', samples, {
        running: ['Running', 'primary'],
        limit: ['Limit; 0 in a pause', 'secondary', null],
      }),
    )}`;
  const buttons = [
    paused ? actionButton(view, 'resume', 'Resume', 'primary') : actionButton(view, 'pause', 'Pause'),
    actionButton(view, 'reset', 'Drop the settings'),
  ];
  return { title: shortened(name), heading: html`${name} ${badge(stateOf(queue))}`, buttons, content };
}

const actions: Record<string, Action> = {
  configure: {
    async run({ queues }, { concurrency, maxLength, max, per }, view) {
      const settings = check(queueSettings, { concurrency, maxLength, rateLimit: (max ?? per) && { max, per } });
      return { notice: `The queue's limits are now: ${limitsOf(await queues.configure(nameIn(view), settings))}.` };
    },
  },
  reset: {
    run: async ({ queues }, _fields, view) => ({
      notice: `The settings are dropped: ${limitsOf(await queues.configure(nameIn(view), {}))}.`,
    }),
  },
  pause: {
    async run({ queues }, _fields, view) {
      await queues.setPaused(nameIn(view), true);
      return { notice: 'The queue is paused. Calls in flight finish, and its other tasks are kept.' };
    },
  },
  resume: {
    run: async ({ queues }, _fields, view) => ({
      notice: `The queue is resumed, with ${counted((await queues.setPaused(nameIn(view), false)).length)} to go.`,
    }),
  },
};

export const queuesRoute: Route = { path: '/queues', section: 'queues', show: queuesPage };
export const queueRoute: Route = { path: '/queue', section: 'queues', show: queuePage, actions };
