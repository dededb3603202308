// The passes over many routes, queues and tasks that several pages share.
import type { TaskSummary } from '@holdline/operations';
import { type Destination, type Queue, worstFirst } from '@holdline/protocol';
import type { View } from '../console/page.ts';
import type { Reading } from '../console/recent.ts';

export const MOST_RANKED_QUEUES = 50_000;
const MOST_WEBHOOKS = 499;

/** The undelivered webhooks for one route. */
export interface Receiver {
  route: string;
  /** Those that have failed a try or are held, and will be tried again. */
  retrying: number;
  givenUp: number;
  since: number;
  error?: string;
}

export function readDestinations({ context, recent }: View): Promise<Reading<Destination[]>> {
  return recent.read<Destination[]>(['destinations'], [], async () =>
    (await context.destinations.list()).sort((a, b) => worstFirst(a, b) || b.count - a.count),
  );
}

/** The longest wait first. */
export function readQueues({ context, recent }: View): Promise<Reading<Queue[]>> {
  return recent.read<Queue[]>(['queues'], [], async (onProgress) => {
    const all: Queue[] = [];
    const ranked = (): Queue[] =>
      all.toSorted((a, b) => (b.oldestAge ?? 0) - (a.oldestAge ?? 0) || b.length - a.length);
    onProgress(ranked);
    for (let cursor: string | null | undefined; cursor !== null && all.length < MOST_RANKED_QUEUES;) {
      const { queues, nextCursor } = await context.queues.list(cursor);
      all.push(...queues);
      cursor = nextCursor;
    }
    return ranked();
  });
}

function toReceiver(route: string, tasks: TaskSummary[]): Receiver {
  const webhooks = tasks.flatMap(({ state }) => state.webhook ?? []);
  const givenUp = webhooks.filter(({ status }) => status === 'failed').length;
  const since = Math.min(...webhooks.map((webhook) => webhook.since));
  return { route, retrying: tasks.length - givenUp, givenUp, since, error: webhooks.find(({ error }) => error)?.error };
}

/** From the newest few hundred of each kind. `isAll` if there are no more. */
export function readReceivers({ context, recent }: View): Promise<Reading<{ receivers: Receiver[]; isAll: boolean }>> {
  return recent.read(['receivers'], { receivers: [] as Receiver[], isAll: true }, async () => {
    const pages = await Promise.all(
      (['pending', 'failed'] as const).map((webhook) => context.tasks.list({ webhook, limit: MOST_WEBHOOKS })),
    );
    const tasks = pages
      .flatMap((page) => page.tasks)
      .filter(({ state }) => state.webhook?.error || state.webhookRequest?.hold);
    const receivers = Array.from(
      Map.groupBy(tasks, ({ state }) => state.webhookRoute as string),
      (group) => toReceiver(...group),
    );
    receivers.sort((a, b) => b.retrying + b.givenUp - a.retrying - a.givenUp);
    return { receivers, isAll: pages.every(({ pagination }) => !pagination.hasMore) };
  });
}
