export const BASE_PATH = '/dashboard';

/** Bull Board is shown all tasks as one queue, because a service may have a named queue for each of its customers. */
export const BOARD_QUEUE = 'tasks';

export type Query = Record<string, string | string[] | number | null | undefined>;

/** A page of the console. Parameters that have no value are left out. */
export function pathTo(page: string, query: Query = {}): string {
  const given = Object.entries(query).flatMap(([name, values]) =>
    [values].flat().flatMap((value): [string, string][] => (value ? [[name, `${value}`]] : [])),
  );
  return `${BASE_PATH}${page && `/${page}`}${given.length > 0 ? `?${new URLSearchParams(given)}` : ''}`;
}

/** Users' names go in the query, because browsers and proxies rewrite a path that has `..` or an escaped slash in it. */
export const paths = {
  board: pathTo(`queue/${BOARD_QUEUE}`),
  task: (id: string): string => pathTo(`tasks/${encodeURIComponent(id)}`),
  replay: (id: string): string => pathTo(`replays/${id}`),
  destination: (url: string): string => pathTo('destination', { url }),
  queue: (name: string): string => pathTo('queue', { name }),
  schedule: (name: string): string => pathTo('schedule', { name }),
  provider: (name: string): string => pathTo('provider', { name }),
  group: (name: string): string => pathTo('group', { name }),
};
