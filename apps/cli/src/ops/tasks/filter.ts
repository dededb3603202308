import type { TaskFilter } from '@holdline/client';

/** The filters among a command's options. */
export function filterOf({ status, host, route, queue, since, until, webhook }: TaskFilter): TaskFilter {
  return { status, host, route, queue, since, until, webhook };
}

export function hasFilter(options: TaskFilter): boolean {
  return Object.values(filterOf(options)).some((value) => value !== undefined);
}
