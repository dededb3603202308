import { writeFileSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { cleanUp } from '../../test/support/cleanup.ts';
import { privateCertificate } from '../../test/support/egress.ts';
import { wordFor } from '../../test/support/words.ts';
import { barChart } from '../chart.ts';
import { type Contender, startContenders } from '../contenders.ts';
import { median, millisecondsOf, percentile, printTable } from '../figures.ts';
import { openSender } from '../wire.ts';
import { createPost, payloadText, Receiver, throughput, type Workload } from '../workload.ts';

const ROUNDS = 3;

export const PLAIN: Workload = { title: '200-byte payloads', count: 10_000, payloadBytes: 200 };

const DEPLOYED: Workload = {
  ...PLAIN,
  title: 'As deployed',
  count: 6000,
  isDeployed: true,
  shape: (_, name) => ({
    idempotencyKey: name,
    headers: { authorization: 'Bearer provider-key-0123456789' },
    metadata: { order: name },
  }),
};

const WORKLOADS: Workload[] = [
  PLAIN,
  DEPLOYED,
  { title: '100 kB payloads', count: 600, payloadBytes: 100_000 },
  { ...PLAIN, title: '1,000 routes', shape: (index) => ({ path: `/${wordFor(index % 1000)}` }) },
  { ...PLAIN, title: '100 named queues', count: 6000, shape: (index) => ({ queue: `queue-${index % 100}` }) },
  { ...PLAIN, title: 'Signalled tasks', count: 5000, shape: () => ({ waitForSignal: true }) },
];

async function startFor({ isDeployed }: Workload): Promise<[Contender[], Receiver]> {
  const certificate = isDeployed && (await privateCertificate());
  return [await startContenders(certificate), await Receiver.start(certificate)];
}

/** Each contender's median, over rounds in which they take turns. */
async function race(contenders: Contender[], receiver: Receiver, workload: Workload): Promise<number[]> {
  for (const each of contenders)
    await throughput(each, receiver, { ...workload, count: Math.ceil(workload.count / 3) });
  const rates = contenders.map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, each] of contenders.entries()) rates[index]?.push(await throughput(each, receiver, workload));
  }
  return rates.map(median);
}

export async function compareThroughput({ chart }: { chart?: string }): Promise<void> {
  let titles: string[] = [];
  const rows: { title: string; values: number[] }[] = [];
  for (const workload of WORKLOADS) {
    const [contenders, receiver] = await startFor(workload);
    titles = contenders.map(({ title }) => title);
    rows.push({ title: workload.title, values: await race(contenders, receiver, workload) });
    await cleanUp();
  }
  printTable(
    ['Tasks a second', ...titles, ...titles.slice(1).map((title) => `× ${title}`)],
    rows.map(({ title, values }) => [title, ...values, ...values.slice(1).map((peer) => (values[0] as number) / peer)]),
  );
  if (chart) writeFileSync(chart, barChart('Tasks a second', titles, rows));
}

const WARM_UP_SAMPLES = 300;
const SAMPLES = 1500;

/** The contenders take turns, one task at a time, so that they meet the same hiccups of the machine. */
async function latencies(workload: Workload): Promise<[title: string, p50: number, p99: number][]> {
  const [contenders, receiver] = await startFor(workload);
  const payload = payloadText(workload.payloadBytes);
  for (const contender of contenders) await throughput(contender, receiver, { ...workload, count: 3000 });
  const entrants = contenders.map((contender) => ({
    contender,
    sender: openSender(contender.port),
    samples: [] as number[],
  }));
  for (let index = -WARM_UP_SAMPLES; index < SAMPLES; index++) {
    for (const { contender, sender, samples } of entrants) {
      const name = `idle${index}`;
      const post = createPost(contender, { ...receiver.task(name), ...workload.shape?.(index, name) }, name, payload);
      receiver.expect(1);
      const ms = await millisecondsOf(() => Promise.all([sender.post(post), receiver.all('webhooks')]));
      if (index >= 0) samples.push(ms);
      await pause(4);
    }
  }
  for (const { sender } of entrants) sender.end();
  await cleanUp();
  return entrants.map(({ contender, samples }) => [
    `${contender.title}${workload.isDeployed ? ', as deployed' : ''}`,
    percentile(samples, 0.5),
    percentile(samples, 0.99),
  ]);
}

export async function compareLatency(): Promise<void> {
  const rows = [...(await latencies(PLAIN)), ...(await latencies(DEPLOYED))];
  printTable(['Create to webhook, idle', 'p50 ms', 'p99 ms'], rows);
}
