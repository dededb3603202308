// The baseline: the same job as the libraries' own guides would have it, with no signing, guard or task record.
// Named queues and signals are added in the plainest way that BullMQ offers.
import { randomUUID } from 'node:crypto';
import { type Job, Queue, Worker } from 'bullmq';
import express from 'express';
import got from 'got';
import { Redis } from 'ioredis';
import { z } from 'zod';

const Task = z.object({
  targetUrl: z.url(),
  payload: z.unknown(),
  timeout: z.number().default(30),
  maxRetries: z.number().default(3),
  onCompleteUrl: z.url(),
  queue: z.string().optional(),
  waitForSignal: z.boolean().optional(),
});
type TaskJob = Job<z.output<typeof Task>>;

const connection = new Redis(process.env.REDIS_URL as string, { maxRetriesPerRequest: null }).setMaxListeners(0);
const webhooks = new Queue('webhooks', { connection });
const waits = new Queue('waits', { connection });

function post(url: string, json: unknown, seconds: number): Promise<{ body: string }> {
  return got.post(url, { json, retry: { limit: 0 }, signal: AbortSignal.timeout(seconds * 1000) });
}

async function call({ id, data }: TaskJob): Promise<void> {
  // Before the call, so that a prompt signal finds it.
  if (data.waitForSignal) await waits.add('expire', data, { jobId: id, delay: 3_600_000 });
  const { body } = await post(data.targetUrl, data.payload, data.timeout);
  if (!data.waitForSignal) await webhooks.add('webhook', { ...data, id, status: 'completed', result: body });
}

const queues = new Map<string, Queue>();

function queueFor(name: string, concurrency: number): Queue {
  if (!queues.has(name)) {
    queues.set(name, new Queue(name, { connection }));
    new Worker(name, call, { connection, concurrency });
  }
  return queues.get(name) as Queue;
}

const pool = { connection, concurrency: 200 };
new Worker('webhooks', async ({ data }) => void (await post(data.onCompleteUrl, { task: data }, 15)), pool);
new Worker(
  'waits',
  async ({ id, data }) => void (await webhooks.add('webhook', { ...data, id, status: 'timeout' })),
  pool,
);

express()
  .use(express.json({ limit: '1mb' }))
  .get('/readyz', (_request, response) => response.end())
  .post('/v1/tasks', async (request, response) => {
    const task = Task.parse(request.body);
    const queue = task.queue ? queueFor(task.queue, 1) : queueFor('tasks', pool.concurrency);
    const options = {
      jobId: randomUUID(),
      attempts: task.maxRetries + 1,
      backoff: { type: 'exponential', delay: 1000 },
    };
    const { id } = await queue.add('task', task, options);
    response.status(201).json({ task: { id, status: 'pending', ...task }, signalToken: task.waitForSignal && id });
  })
  .post('/v1/signals/:id', async ({ params: { id }, body }, response) => {
    const wait = await waits.getJob(id);
    if (!wait) return response.status(404).end();
    await wait.remove();
    await webhooks.add('webhook', { ...wait.data, id, ...body });
    return response.json({ task: { id, ...body } });
  })
  .listen(Number(process.env.PORT), '127.0.0.1');
