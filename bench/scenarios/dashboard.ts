import { setTimeout as pause } from 'node:timers/promises';
import type { Page } from 'playwright-core';
import { paths, pathTo } from '../../apps/dashboard/src/paths.ts';
import { openBrowser } from '../../test/support/browser.ts';
import { startRedis } from '../../test/support/redis.ts';
import { type Service, startService } from '../../test/support/service.ts';
import { reply, target } from '../../test/support/target.ts';
import { times } from '../../test/support/wait.ts';
import { median, printTable, redisInfo } from '../figures.ts';
import { fill, forEachOf, reach } from '../fill.ts';
import { startSink } from '../wire.ts';
import { payloadText } from '../workload.ts';

const TASKS = { completed: 150_000, failed: 50_000, delayed: 800_000 };
/** A page of the console, or a card of Bull Board. */
const CONTENT = `document.querySelector('#page, #root a[href*="/dashboard/tasks/"]')`;
const [ORIGINS, ROUTES, QUEUES, LOADS] = [10, 1000, 10_000, 5];

/** In letters, since a number in a path is taken for an id, and makes no route of its own. */
const routeName = (index: number): string =>
  `${index % ROUTES}`.replace(/\d/g, (digit) => 'ghijklmnop'[Number(digit)] as string);

/** Gives the pages to time, by title. */
async function stage(service: Service): Promise<Record<string, string>> {
  const refusing = (await target(reply(401))).origin;
  const origins = [refusing, ...(await Promise.all(times(ORIGINS - 1, () => startSink(() => undefined))))];
  const payload = JSON.parse(payloadText(200));
  const routeOf = (index: number): string => `${origins[index % ORIGINS]}/${routeName(index)}`;
  const task = (route: number, index: number): object => ({
    targetUrl: routeOf(route),
    payload,
    metadata: { order: index },
  });
  const wellRoute = (index: number): number => index + Math.floor(index / (ORIGINS - 1)) + 1;

  await fill(service, TASKS.completed, (index) => ({ ...task(wellRoute(index), index), group: 'import' }));
  await reach(service, 'completed', TASKS.completed);
  const [failed] = await fill(service, TASKS.failed, (index) => task(index * ORIGINS, index));
  await reach(service, 'failed', TASKS.failed);
  await fill(service, TASKS.delayed, (index) => ({
    ...task(index, index),
    queue: `customer-${index % QUEUES}`,
    delay: 86_400,
  }));
  await forEachOf(QUEUES, (queue) => service.api('PUT', `/v1/queues/customer-${queue}`, { concurrency: 2 }));
  return {
    Home: pathTo(''),
    Tasks: pathTo('tasks'),
    'Tasks, searched': pathTo('tasks', { q: '8812' }),
    'Tasks, by status and route': pathTo('tasks', { status: 'failed', route: routeOf(0) }),
    'A task': paths.task(failed?.task.id as string),
    Destinations: pathTo('routes'),
    'A destination': paths.destination(routeOf(0)),
    Queues: pathTo('queues'),
    'A queue': paths.queue('customer-17'),
    Failures: pathTo('failures'),
    "A replay's review": pathTo('replay', { causes: 'HTTP 401' }),
    Webhooks: pathTo('webhooks'),
    'A group': paths.group('import'),
    "Bull Board's task list": paths.board,
  };
}

/** Milliseconds from the navigation to the first frame in which the condition holds. */
function timeUntil(page: Page, condition: string): Promise<number> {
  return page.evaluate(`new Promise((resolve) => {
    const look = () => requestAnimationFrame(() => (${condition} ? resolve(performance.now()) : look()));
    look();
  })`);
}

/** Until the content is shown, and until nothing in it is still being counted. */
async function load(page: Page, url: string): Promise<[shown: number, whole: number]> {
  const response = await page.goto(url, { waitUntil: 'commit' });
  if (!response?.ok()) throw new Error(`${url} answered ${response?.status()}`);
  const shown = await timeUntil(page, CONTENT);
  const whole = await timeUntil(page, `!document.querySelector('[data-refresh=soon]')`);
  await page.waitForLoadState();
  return [shown, whole];
}

export async function measureDashboard(): Promise<void> {
  const redis = await startRedis();
  const service = await startService(redis);
  const page = await openBrowser(service);
  // An open page would have the counts ready before they are timed.
  await page.goto('about:blank');
  const pages = await stage(service);
  // A rewrite of the append-only file would be timed along with the pages.
  while (await redisInfo(redis.client, 'aof_rewrite_in_progress')) await pause(100);
  const rows: (string | number)[][] = [];
  for (const [title, path] of Object.entries(pages)) {
    const loads: [number, number][] = [];
    for (let run = 0; run < LOADS; run++) loads.push(await load(page, service.url + path));
    const [first, whole] = loads[0] as [number, number];
    rows.push([title, first, median(loads.map(([shown]) => shown)), whole]);
  }
  printTable(['Page', 'First load, ms', 'Median, ms', 'First load until all is counted, ms'], rows);
}
