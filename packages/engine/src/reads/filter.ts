// What a listing's filters mean. Indexes only narrow the search; it is these checks that decide.
import type { Status, WebhookState } from '@holdline/protocol';
import type { TaskRecord, TaskState, TaskSummary } from '../state.ts';
import {
  groupTerm,
  hostOfRoute,
  hostPrefix,
  keyTerm,
  metadataTerm,
  queueTerm,
  replaceKeyTerm,
  routeTerm,
  scheduleTerm,
  searchableFields,
  valuePrefix,
} from '../terms.ts';
import type { TaskReader } from './tasks.ts';

export interface ListQuery {
  status?: readonly Status[];
  queue?: string;
  /** In lower case, with or without a port. */
  host?: string;
  route?: string;
  /** Epoch milliseconds, both included. */
  since?: number;
  until?: number;
  webhook?: WebhookState['status'];
  metadata?: Record<string, string>;
  idempotencyKey?: string;
  replaceKey?: string;
  group?: string;
  schedule?: string;
  /** An id, an idempotency key or the value of any metadata field. */
  q?: string;
}

/** A task may move on between the scan and the read. */
export function hasStatus({ status }: Pick<ListQuery, 'status'>, state: TaskState): boolean {
  return !status || status.includes(state.status);
}

function isOnHost(route: string, host: string): boolean {
  const [name, port] = hostOfRoute(route);
  return host === name || host === `${name}:${port}`;
}

/** All of a query but its times, which bound the ids that are looked at. */
export class Filter {
  /** Every task that matches has a term that starts with each of these, unless `q` is its id. The rarest are first. */
  readonly prefixes: string[];
  private readonly metadata: [string, string][];
  /** Those of `prefixes` that only the spec can confirm. */
  private readonly ofValues: string[];

  constructor(private readonly query: ListQuery) {
    const { queue, group, schedule, host, route, idempotencyKey, replaceKey, q } = query;
    const given = (terms: (string | undefined)[]): string[] => terms.filter((term): term is string => Boolean(term));
    this.metadata = Object.entries(query.metadata ?? {});
    this.ofValues = given([
      idempotencyKey && keyTerm(idempotencyKey),
      q && valuePrefix(q),
      ...this.metadata.map(metadataTerm),
      replaceKey && replaceKeyTerm(replaceKey),
      schedule && scheduleTerm(schedule),
    ]);
    this.prefixes = [
      ...this.ofValues,
      ...given([
        group && groupTerm(group),
        queue && queueTerm(queue),
        route && routeTerm(route),
        host && hostPrefix(host),
      ]),
    ];
  }

  /** Whether the indexes of statuses alone answer the query. */
  get isByStatus(): boolean {
    return this.prefixes.length === 0 && !this.query.webhook;
  }

  /** Those that match, in their order. */
  async select(tasks: TaskSummary[], reader: TaskReader): Promise<TaskSummary[]> {
    const likely = tasks.filter((task) => this.matchesState(task));
    if (this.ofValues.length === 0) return likely;
    const matching = new Set<string>();
    await reader.load(likely, 'spec', (group) => {
      for (const task of group) if (this.matchesSpec(task)) matching.add(task.id);
    });
    return likely.filter(({ id }) => matching.has(id));
  }

  private matchesState({ id, state }: TaskSummary): boolean {
    const { queue, group, host, route, webhook, q } = this.query;
    return (
      (!queue || state.queue === queue) &&
      (!group || state.group === group) &&
      (!host || isOnHost(state.route, host)) &&
      (!route || state.route === route) &&
      (!webhook || state.webhook?.status === webhook) &&
      (id === q || this.ofValues.every((prefix) => state.terms?.includes(prefix))) &&
      hasStatus(this.query, state)
    );
  }

  private matchesSpec({ id, spec }: TaskRecord): boolean {
    const { idempotencyKey, replaceKey, schedule, q } = this.query;
    const fields = searchableFields(spec.metadata);
    return (
      (!idempotencyKey || spec.idempotencyKey === idempotencyKey) &&
      (!replaceKey || spec.replaceKey === replaceKey) &&
      (!schedule || spec.schedule?.name === schedule) &&
      (!q || id === q || spec.idempotencyKey === q || fields.some(([, value]) => value === q)) &&
      this.metadata.every(([name, value]) => fields.some((field) => field[0] === name && field[1] === value))
    );
  }
}
