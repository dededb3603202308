import { check } from '@holdline/operations';
import type { Failure } from '@holdline/protocol';
import { failureFilter } from '@holdline/protocol/schemas';
import type { Fields, Page, Route, View } from '../console/page.ts';
import { paths, pathTo } from '../paths.ts';
import { hiddenFields } from '../ui/actions.ts';
import { type Field, fieldGrid } from '../ui/form.ts';
import { clockTime, counted, wholeNumber } from '../ui/format.ts';
import { html } from '../ui/html.ts';
import { link, linkButton, orRefusal, remark } from '../ui/parts.ts';
import { type Column, countColumn, pagedTable } from '../ui/table.ts';
import { dayAgo } from './incidents.ts';
import { filterChips, filterIn, toFilter } from './tasks/filter.ts';

const RANGE: Field[] = [
  { name: 'since', label: 'Failed from, in UTC', type: 'datetime-local' },
  { name: 'until', label: 'Failed up to, in UTC', type: 'datetime-local' },
];

function columnsFor({ canWrite }: View, filter: Fields): Column<Failure>[] {
  const replayOf = ({ route, cause, count, retried }: Failure): string | false =>
    canWrite && count > retried && pathTo('replay', { ...filter, route, causes: cause });
  const all: Column<Failure>[] = [
    {
      heading: 'Cause',
      kind: 'name',
      cell: ({ cause, example, exampleError }) =>
        html`<strong>${cause}</strong>${remark(html`${exampleError} ${link(paths.task(example), 'Example')}`)}`,
    },
    { heading: 'Route', kind: 'name', cell: ({ route }) => link(pathTo('failures', { ...filter, route }), route) },
    {
      heading: 'Tasks',
      kind: 'number',
      cell: ({ count, outcomeUnknown }) => [
        wholeNumber(count),
        remark(outcomeUnknown > 0 && `${wholeNumber(outcomeUnknown)} outcome unknown`),
      ],
    },
    countColumn('Retried', ({ retried }) => retried),
    { heading: 'First and last', cell: ({ first, last }) => html`${clockTime(first)}<br>${clockTime(last)}` },
    {
      heading: 'Replay',
      cell: (failure) =>
        replayOf(failure) && html`<a class="btn btn-sm btn-default" href="${replayOf(failure)}">Replay…</a>`,
    },
  ];
  return canWrite ? all : all.slice(0, -1);
}

async function failuresPage(view: View): Promise<Page> {
  const { context, recent, query, canWrite } = view;
  const given = filterIn(query);
  const filter = { since: dayAgo(), ...given };
  const { since: _since, until: _until, ...others } = given;
  const page: Page = { title: 'Failures', content: '' };
  const list = async (): Promise<Page['content']> => {
    const checked = check(failureFilter, toFilter(filter), 'The filter');
    const { value, isPartial } = await recent.read<Failure[]>(['failures', given], [], (onPage) =>
      context.failures.list(checked, onPage),
    );
    const replayable = value.reduce((sum, failure) => sum + failure.replayable, 0);
    const all = `Replay the ${isPartial ? 'tasks' : counted(replayable)} that an outage failed…`;
    Object.assign(page, {
      refresh: isPartial ? 'soon' : undefined,
      buttons: canWrite && replayable > 0 && linkButton(pathTo('replay', filter), all, 'primary'),
    });
    return [
      isPartial &&
        html`<p class="alert alert-secondary">Still counting. These are the failures that were found so far.</p>`,
      pagedTable(view, value, columnsFor(view, filter), isPartial ? 'None so far.' : 'No task failed in this time.'),
    ];
  };
  const range = html`
    <form class="card" id="range"><div class="card-body">
      ${hiddenFields(others)}${fieldGrid('range', RANGE, filter)}
      <div class="buttons"><button class="btn btn-default">Show</button>${filterChips('failures', given, others)}</div>
    </div></form>`;
  page.content = [range, await orRefusal(list())];
  return page;
}

export const failuresRoute: Route = { path: '/failures', section: 'failures', show: failuresPage };
