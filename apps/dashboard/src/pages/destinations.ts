import { DESTINATION_STATES, type Destination, isHanging } from '@holdline/protocol';
import type { Action, Page, Route, View } from '../console/page.ts';
import { paths, pathTo } from '../paths.ts';
import { actionButton } from '../ui/actions.ts';
import { callCharts, minutesShown, spanSwitch, trendChart } from '../ui/charts.ts';
import { searchBox } from '../ui/form.ts';
import { counted, latency, moment, percentage, shortened, wholeNumber } from '../ui/format.ts';
import { type Content, html } from '../ui/html.ts';
import { badge, card, columns, facts, figures, link, linkButton, remark } from '../ui/parts.ts';
import { type Column, countColumn, pagedTable } from '../ui/table.ts';
import { readDestinations } from './readings.ts';

const DOING = {
  down: 'Holdline holds its tasks, which spend no attempts, and tries one every few seconds. The rest follow by themselves when it answers.',
  slowed: 'Holdline sends as much as it takes, and holds the rest. That rises again by itself.',
  paused: 'Its calls and webhooks are kept until it is resumed.',
  healthy: 'Its calls run until their timeout. If they keep timing out, Holdline holds the rest.',
};

export function stateOf(destination: Destination): string {
  return isHanging(destination) ? 'not answering' : destination.state;
}

/** Undefined while all is well. */
export function sinceOf(destination: Destination): string | number | undefined {
  return (
    destination.since ?? (isHanging(destination) ? Date.now() - (destination.silentFor as number) * 1000 : undefined)
  );
}

/** For one that is in trouble. */
export function doingAbout({ state }: Destination): string {
  return DOING[state];
}

const ifCalled =
  (cell: (destination: Destination) => string) =>
  (destination: Destination): Content =>
    destination.count > 0 && cell(destination);

const COLUMNS: Column<Destination>[] = [
  { heading: 'Route', kind: 'name', cell: ({ route }) => link(paths.destination(route), route) },
  { heading: 'State', cell: (destination) => badge(stateOf(destination)) },
  countColumn('Backlog', ({ held, retrying, waiting }) => held + retrying + waiting),
  countColumn('In flight', ({ inFlight }) => inFlight),
  countColumn('Limit', ({ limit }) => limit),
  countColumn('Calls', ({ count }) => count),
  {
    heading: 'Failing',
    kind: 'number',
    cell: ifCalled(({ errorRate, timeoutRate }) => percentage(errorRate + timeoutRate)),
  },
  { heading: 'p95', kind: 'number', cell: ifCalled(({ p95Ms }) => latency(p95Ms)) },
  {
    heading: 'Advised timeout',
    kind: 'number',
    cell: ({ recommendedTimeout }) => recommendedTimeout && `${recommendedTimeout} s`,
  },
];

async function destinationsPage(view: View): Promise<Page> {
  const { value, isPartial } = await readDestinations(view);
  const search = view.query.search?.trim() ?? '';
  const found = value.filter(({ route }) => route.toLowerCase().includes(search.toLowerCase()));
  const unlisted = /^https?:\/\/./i.test(search) && link(paths.destination(search), 'Open it all the same');
  const ifEmpty = isPartial ? 'Reading…' : html`No ${search && 'such '}route was called in the last day. ${unlisted}`;
  const content = html`
    ${remark(html`Those in trouble come first. Calls and times are of the last day. Named queues are under ${link(pathTo('queues'), 'Queues')}.`)}
    ${pagedTable(view, found, COLUMNS, ifEmpty)}`;
  return {
    title: 'Destinations',
    buttons: searchBox(view, 'Find a route'),
    content,
    refresh: isPartial ? 'soon' : undefined,
  };
}

/** The API takes `https://host/` for the whole origin, and with a question mark for that one route. */
function urlIn({ query: { url = '' } }: View): string {
  return url.replace(/^(\w+:\/\/[^/]+\/)$/, '$1?');
}

function controls(view: View, { state, route }: Destination, origin: Destination): Content {
  const isOrigin = route === origin.route;
  if (origin.state === 'paused' && !isOrigin)
    return actionButton(view, 'resume', 'Resume the whole host', 'primary', paths.destination(origin.route));
  if (state === 'paused') return actionButton(view, 'resume', 'Resume', 'primary');
  return [
    state !== 'healthy' && actionButton(view, 'resume', 'Release the held tasks now'),
    actionButton(view, 'pause', isOrigin ? 'Pause the whole host' : 'Pause'),
  ];
}

async function destinationPage(view: View): Promise<Page> {
  const { destinations, trends } = view.context;
  const destination = await destinations.get(urlIn(view));
  const { route, held, retrying, waiting, inFlight, limit, count, recommendedTimeout } = destination;
  const { origin, host } = new URL(route);
  const [ofOrigin, samples] = await Promise.all([
    destinations.describe(origin, []),
    trends.ofDestination(destination, minutesShown(view)),
  ]);
  const [filter, since] = [route === origin ? { host } : { route }, sinceOf(destination)];
  const lastDay = facts({
    Calls: wholeNumber(count),
    Errors: count > 0 && percentage(destination.errorRate),
    Timeouts: count > 0 && percentage(destination.timeoutRate),
    'p50, p95, p99': count > 0 && [destination.p50Ms, destination.p95Ms, destination.p99Ms].map(latency).join(', '),
    'Advised timeout': recommendedTimeout ? `${recommendedTimeout} s` : 'Too few calls to say',
    Host: route !== origin && link(paths.destination(origin), origin),
  });
  const content = html`
    ${since && html`<p class="alert alert-warning">Since ${moment(since)}. ${doingAbout(destination)}</p>`}
    ${figures([
      ['Held', wholeNumber(held)],
      ['Between retries', wholeNumber(retrying)],
      ['Waiting for a slot', wholeNumber(waiting)],
      ['In flight', wholeNumber(inFlight)],
      ['Limit', wholeNumber(limit)],
    ])}
    <div class="buttons">
      ${linkButton(pathTo('tasks', { ...filter, status: 'pending,delayed,processing' }), 'Its tasks under way')}
      ${linkButton(pathTo('tasks', filter), 'All its tasks')}
      ${linkButton(pathTo('failures', filter), 'Its failures')}
    </div>
    ${spanSwitch(view)}
    ${columns(
      ...callCharts(view, destination),
      trendChart('Backlog', samples, { backlog: ['Backlog', 'danger'] }),
      trendChart('In flight, and the limit', samples, {
        inFlight: ['In flight', 'primary'],
        limit: ['Limit', 'secondary', null],
      }),
      trendChart('State', samples, { state: ['State', 'warning'] }, DESTINATION_STATES),
      card('The last day', lastDay),
    )}`;
  const heading = html`${route} ${badge(stateOf(destination))}`;
  return { title: shortened(route), heading, buttons: controls(view, destination, ofOrigin), content };
}

const pause: Action = {
  async run({ destinations }, _fields, view) {
    const { route } = await destinations.pause(urlIn(view));
    return { notice: `${shortened(route)} is paused. Calls in flight finish, and all others are kept.` };
  },
};

const resume: Action = {
  async run({ destinations }, _fields, view) {
    const { held } = await destinations.get(urlIn(view));
    const { route } = await destinations.resume(urlIn(view));
    return { notice: `${shortened(route)} is resumed, with ${counted(held, 'held request')} to go on.` };
  },
};

export const destinationsRoute: Route = { path: '/routes', section: 'routes', show: destinationsPage };
export const destinationRoute: Route = {
  path: '/destination',
  section: 'routes',
  show: destinationPage,
  actions: { pause, resume },
};
