import type { TaskFilter } from '@holdline/protocol';
import { invalidOption } from '../error.ts';

export function isoTime(time: string | Date | undefined): string | undefined {
  return time instanceof Date ? time.toISOString() : time;
}

/** A field that had no value and was left out would find everyone's tasks, perhaps to delete them. */
function metadataParameters(metadata: TaskFilter['metadata'] = {}): [string, string][] {
  return Object.entries(metadata).map(([name, value]) => {
    if (value === undefined || typeof value === 'object')
      throw invalidOption(`metadata.${name} must be text, a number or a boolean.`);
    return [`metadata.${name}`, `${value}`];
  });
}

export function filterQuery({
  status,
  since,
  until,
  metadata,
  ...rest
}: TaskFilter): Record<string, string | undefined> {
  const fields = Object.fromEntries(metadataParameters(metadata));
  return { ...rest, ...fields, status: status?.toString(), since: isoTime(since), until: isoTime(until) };
}
