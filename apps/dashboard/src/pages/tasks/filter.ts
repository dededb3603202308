// The filters of tasks and failures, as they stand in a page's URL.
import { invalid } from '@holdline/core';
import { isEnding, STATUSES } from '@holdline/protocol';
import type { Fields } from '../../console/page.ts';
import { pathTo } from '../../paths.ts';
import { type Field, optionsOf } from '../../ui/form.ts';
import { fromFieldTime, shortened } from '../../ui/format.ts';
import { type Html, html } from '../../ui/html.ts';

export const UNENDED = STATUSES.filter((status) => !isEnding(status));

export const FILTER_FIELDS: Field[] = [
  { name: 'host', label: 'Host', hint: 'As in pay.example.com' },
  { name: 'route', label: 'Route' },
  { name: 'metadata', label: 'A field of the metadata', hint: 'As in order=8812' },
  { name: 'queue', label: 'Queue' },
  { name: 'group', label: 'Group' },
  { name: 'schedule', label: 'Schedule' },
  { name: 'replaceKey', label: 'Replace key' },
  {
    name: 'webhook',
    label: 'Webhook',
    type: 'select',
    options: { '': 'Any', ...optionsOf(['pending', 'delivered', 'failed']) },
  },
  { name: 'since', label: 'Created from, in UTC', type: 'datetime-local' },
  { name: 'until', label: 'Created up to, in UTC', type: 'datetime-local' },
];

/** What a page's URL or form has beside its filter. Any other name is refused, since a filter that is dropped takes more. */
const NOT_FILTERS = ['action', 'key', 'cursor', 'page', 'causes', 'includeUnknown', 'rate', 'fresh', 'headers'];

export function filterIn(fields: Fields): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([name]) => !NOT_FILTERS.includes(name)));
}

function metadataOf(text: string): Record<string, string> {
  const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (!name) throw invalid('metadata must be a name and a value, as in order=8812.');
  return { [name.trim()]: value.trim() };
}

/** As the API takes it, yet to be checked. */
export function toFilter({ q, metadata, since, until, ...rest }: Fields): object {
  const [search, times] = [q?.trim() || undefined, { since: fromFieldTime(since), until: fromFieldTime(until, true) }];
  return { ...rest, ...times, q: search, metadata: metadata && metadataOf(metadata) };
}

/** Each of `shown` as a link that takes it off. */
export function filterChips(page: string, filter: Fields, shown = filter): Html[] {
  return Object.entries(shown).map(
    ([name, value = '']) =>
      html`<a class="btn btn-sm btn-default text-wrap" href="${pathTo(page, { ...filter, [name]: undefined })}">${name}: ${shortened(value)} <span aria-hidden="true">×</span><span class="visually-hidden">Take it off</span></a>`,
  );
}
