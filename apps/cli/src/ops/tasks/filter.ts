import type { TaskFilter } from '@holdline/client';

/** The filters among a command's options. */
export function filterOf(options: TaskFilter & { search?: string }): TaskFilter {
  const { status, host, route, queue, group, schedule, since, until, webhook, metadata } = options;
  const { idempotencyKey, replaceKey, search: q } = options;
  return {
    status,
    host,
    route,
    queue,
    group,
    schedule,
    since,
    until,
    webhook,
    metadata,
    idempotencyKey,
    replaceKey,
    q,
  };
}

export function hasFilter(options: TaskFilter): boolean {
  return Object.values(filterOf(options)).some((value) => value !== undefined);
}
