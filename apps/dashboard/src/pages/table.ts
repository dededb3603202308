import { wholeNumber } from './format.ts';
import { type Content, type Html, html } from './html.ts';

const ROWS_PER_PAGE = 20;

export interface Column<Row> {
  heading: Content;
  /** A class of the stylesheet. */
  kind?: 'name' | 'number' | 'chart' | 'time';
  cell(row: Row): Content;
}

export interface Paging {
  /** From 1. */
  page: number;
  linkTo(page: number): string;
}

export function table<Row>(rows: Row[], columns: Column<Row>[], whenEmpty: string): Html {
  if (rows.length === 0) return html`<p class="card empty">${whenEmpty}</p>`;
  const headings = columns.map(({ heading, kind }) => html`<th scope="col" class="${kind}">${heading}</th>`);
  const line = (row: Row): Html =>
    html`<tr>${columns.map(({ cell, kind }) => html`<td class="${kind}">${cell(row)}</td>`)}</tr>`;
  return html`<div class="card"><table><thead><tr>${headings}</tr></thead><tbody>${rows.map(line)}</tbody></table></div>`;
}

export function pagedTable<Row>(rows: Row[], columns: Column<Row>[], whenEmpty: string, paging: Paging): Html {
  const pages = Math.ceil(rows.length / ROWS_PER_PAGE);
  if (pages <= 1) return table(rows, columns, whenEmpty);
  const page = Math.min(paging.page, pages);
  const from = (page - 1) * ROWS_PER_PAGE;
  const shown = rows.slice(from, from + ROWS_PER_PAGE);
  return html`${table(shown, columns, whenEmpty)}
    <p class="pager">
      ${wholeNumber(from + 1)} to ${wholeNumber(from + shown.length)} of ${wholeNumber(rows.length)}
      ${page > 1 && html`<a href="${paging.linkTo(page - 1)}">Previous</a>`}
      ${page < pages && html`<a href="${paging.linkTo(page + 1)}">Next</a>`}
    </p>`;
}
