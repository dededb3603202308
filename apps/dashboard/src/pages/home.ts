import { ALL_ROUTES, HistoryError } from '@holdline/operations';
import type { Failure, Replay, SystemReport } from '@holdline/protocol';
import type { Page, Route, View } from '../console/page.ts';
import type { Reading } from '../console/recent.ts';
import { pathTo } from '../paths.ts';
import { callCharts, minutesShown, spanSwitch, trendChart } from '../ui/charts.ts';
import { counted, moment, wholeNumber } from '../ui/format.ts';
import { type Content, type Html, html } from '../ui/html.ts';
import { card, columns, facts, figures, linkButton, plainText } from '../ui/parts.ts';
import { dayAgo, type Incident, ofDestinations, ofFailures, ofQueues, ofSystem, ofWebhooks } from './incidents.ts';
import { readDestinations, readQueues, readReceivers } from './readings.ts';
import { replayTable } from './replays.ts';

const MOST_OF_A_KIND = 5;

/** The history's own incident says that it is away. */
function unlessHistoryIsAway<Value>(reading: Promise<Reading<Value>>, value: Value): Promise<Reading<Value>> {
  return reading.catch((error: unknown) => {
    if (error instanceof HistoryError) return { value, isPartial: false };
    throw error;
  });
}

function incidentCard({ tone, title, since, touches, doing, buttons }: Incident): Html {
  return html`
    <section class="alert alert-${tone} incident">
      <h2 class="h5">${title}</h2>
      ${facts({ Since: since && moment(since), Touches: touches, 'What happens': doing })}
      ${buttons && html`<div class="buttons">${buttons}</div>`}
    </section>`;
}

function firstFew(incidents: Incident[], page: string): Content {
  const more = incidents.length - MOST_OF_A_KIND;
  return [
    incidents.slice(0, MOST_OF_A_KIND).map(incidentCard),
    more > 0 && html`<a href="${pathTo(page)}">${wholeNumber(more)} more like these</a>`,
  ];
}

async function incidentsNow(view: View, report: SystemReport): Promise<{ content: Content; isPartial: boolean }> {
  const { context, recent } = view;
  const none = { failures: [] as Failure[], isAll: true };
  const readings = await Promise.all([
    readDestinations(view),
    unlessHistoryIsAway(
      recent.read(['latest failures'], none, () => context.failures.latest(Date.parse(`${dayAgo()}Z`))),
      none,
    ),
    unlessHistoryIsAway(readReceivers(view), { receivers: [], isAll: true }),
    readQueues(view),
  ]);
  const [destinations, failed, webhooks, queues] = readings;
  const lately = webhooks.value.receivers.filter(
    ({ retrying, since }) => retrying > 0 || since > Date.parse(`${dayAgo()}Z`),
  );
  const kinds: [Incident[], page: string][] = [
    [ofSystem(report), ''],
    [ofDestinations(view, destinations.value), 'routes'],
    [ofFailures(view, failed.value.failures, failed.value.isAll), 'failures'],
    [ofWebhooks(view, lately, webhooks.value.isAll), 'webhooks'],
    [ofQueues(view, queues.value), 'queues'],
  ];
  const isPartial = readings.some((reading) => reading.isPartial);
  if (kinds.some(([incidents]) => incidents.length > 0))
    return { content: kinds.map((kind) => firstFew(...kind)), isPartial };
  const verdict = isPartial ? 'Nothing is wrong so far. Still looking…' : 'Nothing is wrong now.';
  return {
    content: html`<p class="alert alert-${isPartial ? 'secondary' : 'success'} fs-5">${verdict}</p>`,
    isPartial,
  };
}

function taskFigures({ tasks }: SystemReport): Html {
  const of = (name: string, ...statuses: (keyof typeof tasks)[]): [string, string, string] => [
    name,
    wholeNumber(statuses.reduce((sum, status) => sum + tasks[status], 0)),
    pathTo('tasks', { status: statuses.join() }),
  ];
  return figures([
    of('Pending', 'pending'),
    of('Delayed', 'delayed'),
    of('Processing', 'processing'),
    of('Waiting', 'waiting', 'polling'),
    of('Completed', 'completed'),
    of('Failed', 'failed', 'timeout'),
  ]);
}

function firstTask({ context, canWrite, knowsPublicUrl }: View): Html {
  const base = knowsPublicUrl ? context.publicUrl : '$HOLDLINE_URL';
  const task = JSON.stringify({ targetUrl: 'https://example.com', method: 'GET' });
  const command = `curl "${base}/v1/tasks?wait=10" \\\n  -H "Authorization: Bearer $HOLDLINE_API_KEY" \\\n  -d '${task}'`;
  return card(
    'There are no tasks yet',
    html`
      <p>A task is an HTTP call that Holdline makes for you. Hand over the first one from a terminal${canWrite && ', or make it here'}:</p>
      ${plainText(command)}
      ${canWrite && html`<p class="mt-3">${linkButton(pathTo('tasks/new'), 'New task', 'primary')}</p>`}`,
  );
}

function service({ workers, redis, shards, history }: SystemReport): Html {
  const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
  const slots = counted(sum(workers.map(({ concurrency }) => concurrency)), 'slot');
  const megabytes = wholeNumber(Math.round(sum(redis.map(({ usedBytes }) => usedBytes)) / 1e6));
  return card(
    'The service',
    facts({
      Workers: `${workers.length}, with ${wholeNumber(sum(workers.map(({ calls }) => calls)))} of ${slots} in use`,
      Redis: `${megabytes} MB in use, ${counted(shards, 'shard')}`,
      History: history
        ? `${history.error ? 'Away, with' : 'Connected, with'} ${counted(history.waiting)} to move`
        : 'None: Redis keeps every task',
      Risks: [...new Set(redis.flatMap(({ risks }) => risks))].join(' '),
    }),
  );
}

function isSending({ state }: Replay): boolean {
  return state === 'running';
}

async function homePage(view: View): Promise<Page> {
  const { system, statistics, trends, replays } = view.context;
  const reporting = system.report();
  const [report, calls, allReplays, backlog] = await Promise.all([
    reporting,
    statistics.history([ALL_ROUTES]),
    replays.list(),
    reporting.then((now) => trends.ofSystem(now, minutesShown(view))),
  ]);
  // Last, since the quick reads would have to take turns with its long passes.
  const incidents = await incidentsNow(view, report);
  const lines = {
    pending: ['Pending', 'primary'],
    held: ['Held', 'danger'],
    webhooksOwed: ['Webhooks owed', 'warning'],
  } as const;
  const usual = html`
    ${allReplays.some(isSending) && card('Replays under way', replayTable(view, allReplays.filter(isSending)))}
    ${taskFigures(report)}
    ${spanSwitch(view)}
    ${columns(...callCharts(view, calls), trendChart('Backlog', backlog, lines), service(report))}`;
  const content = [
    incidents.content,
    Object.values(report.tasks).some(Boolean) ? usual : [firstTask(view), service(report)],
  ];
  return { title: 'Home', content, refresh: incidents.isPartial ? 'soon' : undefined };
}

export const homeRoute: Route = { path: '/', section: '', show: homePage };
