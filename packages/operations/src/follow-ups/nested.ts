// What is read from nested requests once they have been checked.
import { nestedRequests, scalarText } from '@holdline/core';
import type { FollowUps } from '@holdline/engine';

/** A request, as the texts of its fields. */
export type Fields = Map<string, string>;

/** The name in a field such as `group`, which may be written as a number, or left empty. */
export function nameIn(fields: Fields, field: string): string | undefined {
  return scalarText(fields.get(field))?.toWellFormed() || undefined;
}

/** Each once, at any depth. */
export function providersIn(nested: string | undefined): string[] {
  const names = [...nestedRequests(nested).values()].flatMap((fields) => [
    nameIn(fields, 'provider')?.trim(),
    ...providersIn(fields.get('next')),
  ]);
  return [...new Set(names)].filter((name) => name !== undefined);
}

/** For a task in `group`. */
export function followUpsIn(nested: string, group: string | null): FollowUps {
  const isInGroup = (fields: Fields): boolean => (nameIn(fields, 'group') ?? group) === group;
  return Object.fromEntries(Array.from(nestedRequests(nested), ([ending, fields]) => [ending, isInGroup(fields)]));
}
