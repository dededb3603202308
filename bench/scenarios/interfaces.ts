import { writeFileSync } from 'node:fs';
import { Holdline, type TaskRequest } from '@holdline/client';
import { cleanUp, scratchFolder } from '../../test/support/cleanup.ts';
import { startRedis } from '../../test/support/redis.ts';
import { KEY, startService } from '../../test/support/service.ts';
import { times } from '../../test/support/wait.ts';
import { runCommand } from '../command.ts';
import { millisecondsOf, printTable, typicalMs } from '../figures.ts';
import { payloadText } from '../workload.ts';

const INPUTS = [
  { title: '20,000 tasks of 200 bytes', count: 20_000, payloadBytes: 200 },
  { title: '500 tasks of 100 kB', count: 500, payloadBytes: 100_000 },
];
const AT_ONCE = 32;

/** With no worker, so that only the interface is timed. */
async function measureInput({ count, payloadBytes }: (typeof INPUTS)[number]): Promise<[string, number][]> {
  const service = await startService(await startRedis(), { role: 'ingress,dashboard' });
  const { url } = service;
  const sdk = new Holdline({ baseUrl: url, apiKey: KEY });
  const payload = JSON.parse(payloadText(payloadBytes));
  const tasks = times(count, (index): TaskRequest => ({ targetUrl: `http://127.0.0.1:9/orders/${index}`, payload }));
  const file = `${scratchFolder()}/tasks.jsonl`;
  writeFileSync(file, tasks.map((task) => JSON.stringify(task)).join('\n'));

  const rate = async (work: () => Promise<unknown>): Promise<number> => (count * 1000) / (await millisecondsOf(work));
  const page = (path: string): Promise<number> => typicalMs(9, () => service.api('GET', `/dashboard/${path}`));
  const createEach = (queue: TaskRequest[]): Promise<unknown> =>
    Promise.all(
      times(AT_ONCE, async () => {
        for (let task = queue.pop(); task; task = queue.pop()) await sdk.tasks.create(task);
      }),
    );
  return [
    ['`tasks import`, tasks a second', await rate(() => runCommand(url, 'tasks', 'import', file))],
    ['`tasks export`, tasks a second', await rate(() => runCommand(url, 'tasks', 'export'))],
    [
      '`tasks cancel`, tasks a second',
      await rate(() => runCommand(url, 'tasks', 'cancel', '--status', 'pending', '--yes')),
    ],
    [`SDK \`create\`, ${AT_ONCE} at once, tasks a second`, await rate(() => createEach([...tasks]))],
    ['SDK `createMany`, tasks a second', await rate(() => sdk.tasks.createMany(tasks))],
    ['`tasks list`, ms with start-up', await typicalMs(5, () => runCommand(url, 'tasks', 'list'))],
    ["The console's task list, ms", await page('tasks')],
    ["Bull Board's task list, ms", await page('api/queues?activeQueue=tasks&status=latest')],
  ];
}

export async function measureInterfaces(): Promise<void> {
  const columns: [string, number][][] = [];
  for (const input of INPUTS) {
    columns.push(await measureInput(input));
    await cleanUp();
  }
  const rows = (columns[0] ?? []).map(([title], row) => [title, ...columns.map((column) => column[row]?.[1] ?? '')]);
  printTable(['Interface', ...INPUTS.map(({ title }) => title)], rows);
}
