// The fields of a task request, for a new task and for a schedule's.
import { invalid, joinObject } from '@holdline/core';
import { METHODS, splitObject } from '@holdline/protocol';
import { taskFieldNames } from '@holdline/protocol/schemas';
import type { Fields, View } from '../../console/page.ts';
import { type Field, optionsOf } from '../../ui/form.ts';
import { requestText, typedJson, typedPairs } from '../../ui/typed.ts';

export const TASK_FIELDS: Field[] = [
  { name: 'targetUrl', label: 'URL to call', isRequired: true, isWide: true },
  { name: 'method', label: 'Method', type: 'select', options: optionsOf(['POST', ...METHODS]) },
  {
    name: 'headers',
    label: 'Headers',
    type: 'lines',
    isSecret: true,
    hint: 'One on each line, as in Authorization: Bearer … They are encrypted, and never shown again.',
  },
  { name: 'payload', label: 'Payload', type: 'lines', hint: 'JSON' },
  {
    name: 'more',
    label: 'More fields',
    type: 'lines',
    paths: ['more', ...taskFieldNames],
    hint: 'Any other field of a task, as JSON: {"timeout": 10, "metadata": {"order": 8812}}',
  },
];

/** The request as JSON text. */
export function typedTask({ targetUrl, method, headers, payload, more }: Fields): string {
  const others = Object.fromEntries(splitObject(typedJson('more', more, true) ?? '{}', Infinity, Infinity));
  const values = {
    targetUrl,
    method: method === 'POST' ? undefined : method,
    headers: typedPairs('headers', headers, ':'),
  };
  return requestText(values, { payload: typedJson('payload', payload), ...others });
}

/** The other way. */
export function taskFieldsOf(json: string): Fields {
  const { targetUrl, method, headers, payload, ...others } = Object.fromEntries(splitObject(json));
  const lines = Object.entries(JSON.parse(headers ?? '{}') || {}).map(([name, value]) => `${name}: ${value}`);
  return {
    targetUrl: JSON.parse(targetUrl as string),
    method:
      JSON.parse(method ?? '""')
        ?.trim()
        .toUpperCase() || 'POST',
    headers: lines.join('\n'),
    payload,
    more: Object.keys(others).length > 0 ? joinObject(Object.entries(others)) : undefined,
  };
}

/** A task that waits is given a URL for its signal, which has to lead to the API. */
export function assertKnowsPublicUrl({ knowsPublicUrl }: View): void {
  if (!knowsPublicUrl)
    throw invalid('This process does not serve the API, so it needs HOLDLINE_PUBLIC_URL to make tasks.');
}
