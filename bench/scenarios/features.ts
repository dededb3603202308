// Every feature through every interface, on a small store and on a large one.
import { writeFileSync } from 'node:fs';
import { Holdline } from '@holdline/client';
import { paths, pathTo } from '../../apps/dashboard/src/paths.ts';
import { cleanUp, scratchFolder } from '../../test/support/cleanup.ts';
import { startRedis } from '../../test/support/redis.ts';
import { KEY, type Service, startService } from '../../test/support/service.ts';
import { reply, target } from '../../test/support/target.ts';
import { times } from '../../test/support/wait.ts';
import { wordFor } from '../../test/support/words.ts';
import { runCommand } from '../command.ts';
import { printTable, typicalMs } from '../figures.ts';
import { fill, forEachOf, reach } from '../fill.ts';
import { payloadText } from '../workload.ts';

interface Size {
  /** Of queues, schedules, groups and failed tasks. There is a tenth as many of providers and routes. */
  count: number;
  payloadBytes: number;
}

/** Each way is given the number of the run, for a change that can be made only once. */
interface Feature {
  http(run: number): [method: string, path: string, body?: unknown];
  sdk(run: number): Promise<unknown>;
  command(run: number): string[];
  page?: string;
}

const SIZES: Size[] = [
  { count: 10, payloadBytes: 200 },
  { count: 10_000, payloadBytes: 900_000 },
];
const RUNS = 3;
/** HTTP, the SDK and the command each have runs of their own. */
const ALL_RUNS = 3 * RUNS;

/** One of 60, none of which runs meanwhile. */
const cronOf = (index: number): string => `${index % 60} 0 29 2 *`;

async function stage(service: Service, sdk: Holdline, { count, payloadBytes }: Size): Promise<Record<string, Feature>> {
  const [refusing, well] = [(await target(reply(401))).origin, (await target(reply(200))).origin];
  const route = `${refusing}/${wordFor(0)}`;
  await fill(service, count, (index) => ({
    targetUrl: `${refusing}/${wordFor(index % (count / 10))}`,
    headers: { authorization: `Bearer key-${index}` },
    metadata: { order: index },
    group: `import-${index}`,
  }));
  await reach(service, 'failed', count);
  await forEachOf(count, (index) => sdk.queues.set(`customer-${index}`, { concurrency: 2 }));
  await forEachOf(count, (index) =>
    sdk.schedules.set(`report-${index}`, { cron: cronOf(index), task: { targetUrl: well } }),
  );
  await forEachOf(count / 10, (index) => sdk.providers.set(`vendor-${index}`, { origins: [well] }));
  await sdk.replays.create({ route, causes: ['401'] });

  const payload = JSON.parse(payloadText(payloadBytes));
  const task = { targetUrl: well, onCompleteUrl: well, payload };
  const idsOf = async (fields: object, status: 'delayed' | 'waiting' | 'failed' | 'completed'): Promise<string[]> => {
    const created = await Promise.all(times(ALL_RUNS, () => service.create({ ...task, ...fields })));
    return Promise.all(created.map(async (each) => (await service.reaches(each.task.id, status)).id));
  };
  const [delayed, waiting] = [
    await idsOf({ delay: 86_400 }, 'delayed'),
    await idsOf({ waitForSignal: true }, 'waiting'),
  ];
  const [failed, done] = [await idsOf({ targetUrl: route }, 'failed'), await idsOf({}, 'completed')];
  const id = done[0] as string;
  const schedule = { cron: cronOf(0), task };
  const provider = { origins: [well] };
  const folder = scratchFolder();
  const fileOf = (name: string, value: object): string => {
    writeFileSync(`${folder}/${name}`, JSON.stringify(value));
    return `${folder}/${name}`;
  };
  const files = {
    task: fileOf('task', task),
    schedule: fileOf('schedule', schedule),
    provider: fileOf('provider', provider),
  };

  const onTask = (action: 'cancel' | 'retry' | 'notify', ids: string[]): Feature => ({
    http: (run) => ['POST', `/v1/tasks/${ids[run]}/${action}`],
    sdk: (run) => sdk.tasks[action](ids[run] as string),
    command: (run) => ['tasks', action, ids[run] as string],
  });
  const list = (name: 'queues' | 'schedules' | 'groups' | 'providers', page?: string): Feature => ({
    http: () => ['GET', `/v1/${name}`],
    sdk: () => Array.fromAsync<unknown>(sdk[name].list()),
    command: () => [name, 'list'],
    page,
  });
  const get = (
    kind: 'tasks' | 'queues' | 'schedules' | 'groups' | 'providers' | 'destinations',
    name: string,
    page: string,
  ): Feature => ({
    http: () => ['GET', `/v1/${kind}/${encodeURIComponent(name)}`],
    sdk: () => sdk[kind].get(name),
    command: () => [kind, 'get', name],
    page,
  });
  return {
    'Create a task': {
      http: () => ['POST', '/v1/tasks', task],
      sdk: () => sdk.tasks.create(task),
      command: () => ['tasks', 'create', '--file', files.task],
    },
    'Read a task': get('tasks', id, paths.task(id)),
    'Search tasks': {
      http: () => ['GET', '/v1/tasks?q=7'],
      sdk: () => sdk.tasks.page({ q: '7' }),
      command: () => ['tasks', 'list', '--search', '7'],
      page: pathTo('tasks', { q: '7' }),
    },
    Signal: {
      http: (run) => ['POST', `/v1/tasks/${waiting[run]}/signal`, { status: 'completed' }],
      sdk: (run) => sdk.tasks.signal(waiting[run] as string, { status: 'completed' }),
      command: (run) => ['tasks', 'signal', waiting[run] as string],
    },
    Cancel: onTask('cancel', delayed),
    Retry: onTask('retry', failed),
    'Send a webhook again': onTask('notify', done),
    Delete: {
      http: (run) => ['DELETE', `/v1/tasks/${done[run]}`],
      sdk: (run) => sdk.tasks.delete(done[run] as string),
      command: (run) => ['tasks', 'delete', done[run] as string, '--yes'],
    },
    'Count failures': {
      http: () => ['GET', '/v1/failures'],
      sdk: () => sdk.failures.list(),
      command: () => ['tasks', 'failures'],
      page: pathTo('failures'),
    },
    'List replays': {
      http: () => ['GET', '/v1/replays'],
      sdk: () => sdk.replays.list(),
      command: () => ['replays', 'list'],
      page: pathTo('replays'),
    },
    'List destinations': {
      http: () => ['GET', '/v1/destinations'],
      sdk: () => sdk.destinations.list(),
      command: () => ['destinations', 'list'],
      page: pathTo('routes'),
    },
    'Read a destination': get('destinations', refusing, paths.destination(refusing)),
    'List queues': list('queues', pathTo('queues')),
    'Read a queue': get('queues', 'customer-7', paths.queue('customer-7')),
    'List schedules': list('schedules', pathTo('schedules')),
    'Set a schedule': {
      http: () => ['PUT', '/v1/schedules/report-7', schedule],
      sdk: () => sdk.schedules.set('report-7', schedule),
      command: () => ['schedules', 'set', 'report-7', '--file', files.schedule],
    },
    'Read a schedule': get('schedules', 'report-7', paths.schedule('report-7')),
    'List groups': list('groups', pathTo('groups')),
    'Read a group': get('groups', 'import-7', paths.group('import-7')),
    'List providers': list('providers', pathTo('providers')),
    'Set a provider': {
      http: () => ['PUT', '/v1/providers/vendor-0', provider],
      sdk: () => sdk.providers.set('vendor-0', provider),
      command: () => ['providers', 'set', 'vendor-0', files.provider],
    },
    "The service's health": {
      http: () => ['GET', '/v1/system'],
      sdk: () => sdk.system.get(),
      command: () => ['doctor'],
      page: pathTo(''),
    },
  };
}

async function measureSize(size: Size): Promise<Map<string, (number | undefined)[]>> {
  const service = await startService(await startRedis());
  const sdk = new Holdline({ baseUrl: service.url, apiKey: KEY });
  const send = async (...request: ReturnType<Feature['http']>): Promise<void> => {
    const { status, text } = await service.api(...request);
    if (status >= 300) throw new Error(`${request[1]} answered ${status} ${text.slice(0, 200)}`);
  };
  const rows = new Map<string, (number | undefined)[]>();
  for (const [title, { http, sdk: call, command, page }] of Object.entries(await stage(service, sdk, size))) {
    rows.set(title, [
      await typicalMs(RUNS, (run) => send(...http(run))),
      await typicalMs(RUNS, (run) => call(RUNS + run)),
      await typicalMs(RUNS, (run) => runCommand(service.url, ...command(2 * RUNS + run))),
      page ? await typicalMs(RUNS, () => send('GET', page)) : undefined,
    ]);
  }
  return rows;
}

export async function measureFeatures(): Promise<void> {
  const small = await measureSize(SIZES[0] as Size).finally(cleanUp);
  const large = await measureSize(SIZES[1] as Size);
  const pair = (title: string, ms: number | undefined, column: number): string =>
    ms
      ? [ms, large.get(title)?.[column] as number].map((each) => Math.ceil(each).toLocaleString('en-US')).join(' / ')
      : '';
  const rows = [...small].map(([title, row]) => [title, ...row.map((ms, column) => pair(title, ms, column))]);
  printTable(['Milliseconds, small / large', 'HTTP', 'SDK', 'Command', 'Console'], rows);
}
