import type { View } from '../console/page.ts';
import { withParameter } from './actions.ts';
import { wholeNumber } from './format.ts';
import { type Content, type Html, html } from './html.ts';

export interface Column<Row> {
  heading: string;
  /** A `name` may be very long, and takes the room that is left. */
  kind?: 'name' | 'number';
  cell(row: Row): Content;
}

const ROWS_PER_PAGE = 25;

export function countColumn<Row>(heading: string, countOf: (row: Row) => number): Column<Row> {
  return { heading, kind: 'number', cell: (row) => wholeNumber(countOf(row)) };
}

/** On a phone each row becomes a block, in which a cell shows its heading. */
export function table<Row>(rows: Row[], columns: Column<Row>[], ifEmpty: Content): Html {
  if (rows.length === 0) return html`<p class="empty">${ifEmpty}</p>`;
  const cells = (row: Row): Html[] =>
    columns.map(
      ({ heading, kind, cell }) => html`<td class="${kind}" data-heading="${heading}"><div>${cell(row)}</div></td>`,
    );
  return html`
    <table class="table">
      <thead><tr>${columns.map(({ heading, kind }) => html`<th scope="col" class="${kind}">${heading}</th>`)}</tr></thead>
      <tbody>${rows.map((row) => html`<tr>${cells(row)}</tr>`)}</tbody>
    </table>`;
}

function pager(links: [text: string, to: string | false | null | undefined][], summary?: string): Content {
  const shown = links.map(([text, to]) => to && html`<a class="btn btn-sm btn-default" href="${to}">${text}</a>`);
  return shown.some(Boolean) && html`<nav class="pager" aria-label="Pages">${summary}${shown}</nav>`;
}

/** For a list that the server gives a page at a time. */
export function cursorPager({ url, query }: View, nextCursor: string | null): Content {
  return pager([
    ['First page', query.cursor && withParameter(url, 'cursor')],
    ['Next', nextCursor && withParameter(url, 'cursor', nextCursor)],
  ]);
}

/** For a list that is all there. */
export function pagedTable<Row>({ url, query }: View, rows: Row[], columns: Column<Row>[], ifEmpty: Content): Html {
  const last = Math.max(Math.ceil(rows.length / ROWS_PER_PAGE), 1);
  const page = Math.min(Math.max(Math.floor(Number(query.page)) || 1, 1), last);
  const from = (page - 1) * ROWS_PER_PAGE;
  const shown = rows.slice(from, from + ROWS_PER_PAGE);
  const links = pager(
    [
      ['Previous', page > 1 && withParameter(url, 'page', `${page - 1}`)],
      ['Next', page < last && withParameter(url, 'page', `${page + 1}`)],
    ],
    `${wholeNumber(from + 1)} to ${wholeNumber(from + shown.length)} of ${wholeNumber(rows.length)}`,
  );
  return html`${table(shown, columns, ifEmpty)}${links}`;
}
