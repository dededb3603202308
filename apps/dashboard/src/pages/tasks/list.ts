import { check, createdAt, hasStatus, type TaskRecord, toListQuery } from '@holdline/operations';
import { HELD_BY_IN_WORDS, STATUSES } from '@holdline/protocol';
import { taskFilter } from '@holdline/protocol/schemas';
import type { Fields, Page, Route, View } from '../../console/page.ts';
import { paths, pathTo } from '../../paths.ts';
import { fieldGrid, optionsOf } from '../../ui/form.ts';
import { counted, moment, shortened } from '../../ui/format.ts';
import { type Content, type Html, html } from '../../ui/html.ts';
import { badge, linkButton, orRefusal, remark } from '../../ui/parts.ts';
import { type Column, cursorPager, table } from '../../ui/table.ts';
import { BULK_ACTIONS, bulkButtons } from './bulk.ts';
import { FILTER_FIELDS, filterChips, filterIn, toFilter, UNENDED } from './filter.ts';

const PAGE_SIZE = 25;
const STATUS_CHOICES = {
  '': 'Any status',
  [UNENDED.join()]: 'Not ended',
  'failed,timeout': 'Failed or timed out',
  ...optionsOf(STATUSES),
};

/** A row is rendered as soon as its task is read, so that large specs are not all in memory at once. */
type Row = Record<'Task' | 'Status' | 'Target' | 'Created', Content>;

const COLUMNS = (['Task', 'Status', 'Target', 'Created'] as const).map(
  (heading): Column<Row> => ({
    heading,
    kind: heading === 'Created' ? undefined : 'name',
    cell: (row) => row[heading],
  }),
);

function toRow({ id, spec, state }: TaskRecord): Row {
  const { status, error, heldBy, webhook, retriedAs } = state;
  const marks = [retriedAs && 'Retried', webhook && webhook.status !== 'delivered' && `Webhook ${webhook.status}`];
  return {
    Task: html`<a class="font-monospace text-nowrap" href="${paths.task(id)}">${id}</a>${remark(spec.metadata && shortened(spec.metadata))}`,
    Status: [
      badge(status),
      remark(marks.filter(Boolean).join('. ')),
      remark(error ? shortened(error) : heldBy && `Because ${HELD_BY_IN_WORDS[heldBy]}`),
    ],
    Target: [shortened(`${spec.method} ${spec.targetUrl}`), remark(spec.queue && `Queue: ${shortened(spec.queue)}`)],
    Created: moment(createdAt(id)),
  };
}

function filterForm(filter: Fields): Html {
  const { q, status = '', ...more } = filter;
  const choices = Object.entries({ [status]: status.replaceAll(',', ', '), ...STATUS_CHOICES });
  return html`
    <form class="card" id="filter" role="search" aria-label="Tasks"><div class="card-body">
      <div class="search">
        <input class="form-control" type="search" id="q" name="q" value="${q}" placeholder="An id, an idempotency key or a metadata value"
          aria-label="An id, an idempotency key or a metadata value">
        <select class="form-select" id="status" name="status" aria-label="Status">
          ${choices.map(([value, text]) => html`<option value="${value}" ${value === status && 'selected'}>${text}</option>`)}
        </select>
        <button class="btn btn-primary">Search</button>
      </div>
      <details id="more-filters">
        <summary class="my-2">More filters</summary>
        ${fieldGrid('filter', FILTER_FIELDS, filter)}
        <p><button class="btn btn-default">Apply the filters</button></p>
      </details>
      <div class="buttons">${filterChips('tasks', filter, more)}</div>
    </div></form>`;
}

async function results(view: View, filter: Fields): Promise<Content> {
  const { tasks } = view.context;
  const query = toListQuery(check(taskFilter, toFilter(filter), 'The filter'));
  const { tasks: summaries, pagination } = await tasks.list({ ...query, limit: PAGE_SIZE, cursor: view.query.cursor });
  const rows: Row[] = [];
  await tasks.load(summaries, 'spec', (group) =>
    rows.push(...group.filter(({ state }) => hasStatus(query, state)).map(toRow)),
  );
  const { total, hasMore, nextCursor } = pagination;
  const count = total ?? (hasMore || view.query.cursor ? undefined : rows.length);
  const hasFilter = Object.keys(filter).length > 0;
  const ifEmpty = hasMore
    ? 'None matches so far. The next page looks further.'
    : hasFilter
      ? 'No task matches. A search needs the whole value.'
      : 'There are no tasks.';
  return html`
    <div class="heading">
      <h2 class="h6">${count === undefined ? 'Tasks' : counted(count)}, newest first</h2>
      ${hasFilter && (rows.length > 0 || hasMore) && bulkButtons(view, filter, query)}
    </div>
    ${table(rows, COLUMNS, ifEmpty)}
    ${cursorPager(view, nextCursor)}`;
}

async function tasksPage(view: View): Promise<Page> {
  const filter = filterIn(view.query);
  const buttons = view.canWrite && linkButton(pathTo('tasks/new'), 'New task');
  return { title: 'Tasks', buttons, content: [filterForm(filter), await orRefusal(results(view, filter))] };
}

export const tasksRoute: Route = { path: '/tasks', section: 'tasks', show: tasksPage, actions: BULK_ACTIONS };
