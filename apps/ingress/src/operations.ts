// The API as one table, from which both the routes and the OpenAPI document are made.
import { MAX_BATCH_TASKS } from '@holdline/client/protocol';
import type { Context } from '@holdline/core';
import type { RequestHandler } from 'express';
import { z } from 'zod';
import { createBatch } from './routes/batch.ts';
import { actInBulk } from './routes/bulk.ts';
import { createTask, retryTask } from './routes/create.ts';
import { configureQueue, getQueue, listQueues, pauseQueue, resetQueue, resumeQueue } from './routes/queues.ts';
import { listDestinations, reportSystem } from './routes/reports.ts';
import { receiveCallback, signalById, signalByToken } from './routes/signals.ts';
import { cancelTask, getTask, listTasks, notifyTask } from './routes/tasks.ts';
import * as answers from './schemas/answers.ts';
import { queueSettings, queuesQuery } from './schemas/queues.ts';
import { bulkRequest, listQuery, retryRequest, signalRequest, taskRequest, waitQuery } from './schemas/tasks.ts';

export interface Operation {
  method: 'get' | 'post' | 'put' | 'delete';
  /** As OpenAPI writes it. */
  path: string;
  summary: string;
  /** Its name is the operation's id. */
  handler(context: Context): RequestHandler<never>;
  /** The token in the path is the credential. */
  open?: boolean;
  /** Answers 201 the first time and 200 to a repeat. */
  creates?: boolean;
  takesIdempotencyKey?: boolean;
  query?: z.ZodType;
  body?: z.ZodType;
  answer: z.ZodType;
}

function operation(
  route: `${Uppercase<Operation['method']>} /${string}`,
  summary: string,
  handler: Operation['handler'],
  answer: z.ZodType,
  more?: Partial<Operation>,
): Operation {
  const [method = '', path = ''] = route.split(' ');
  return { method: method.toLowerCase() as Operation['method'], path, summary, handler, answer, ...more };
}

/** Express tries routes in order, so the busiest come first. */
export const OPERATIONS: Operation[] = [
  operation('POST /v1/tasks', 'Create a task', createTask, answers.created, {
    creates: true,
    takesIdempotencyKey: true,
    query: waitQuery,
    body: taskRequest,
  }),
  operation('POST /v1/signals/{token}', 'End a waiting task', signalByToken, answers.signalAnswer, {
    open: true,
    body: signalRequest,
  }),
  operation('POST /v1/callbacks/{token}', "Take a provider's own JSON", receiveCallback, answers.signalAnswer, {
    open: true,
    body: z.unknown(),
  }),
  operation('POST /v1/tasks/batch', 'Create many tasks', createBatch, answers.batchAnswer, {
    takesIdempotencyKey: true,
    body: z.object({ tasks: z.array(taskRequest).max(MAX_BATCH_TASKS) }),
  }),
  operation('GET /v1/tasks/{id}', 'Get a task, or wait for its status to change', getTask, answers.taskAnswer, {
    query: waitQuery,
  }),
  operation('GET /v1/tasks', 'List tasks, newest first', listTasks, answers.taskPage, { query: listQuery }),
  operation('POST /v1/tasks/{id}/cancel', 'Cancel a task', cancelTask, answers.taskAnswer),
  operation('POST /v1/tasks/{id}/retry', 'Run an ended task again, as a new one', retryTask, answers.created, {
    creates: true,
    query: waitQuery,
    body: retryRequest,
  }),
  operation('POST /v1/tasks/{id}/signal', 'End a waiting task by its id', signalById, answers.signalAnswer, {
    body: signalRequest,
  }),
  operation('POST /v1/tasks/{id}/notify', "Send an ended task's webhook again", notifyTask, answers.taskAnswer),
  operation('POST /v1/tasks/bulk', 'Cancel, retry or notify many tasks', actInBulk, answers.bulkAnswer, {
    body: bulkRequest,
  }),
  operation('GET /v1/queues', 'List the queues that have tasks or settings', listQueues, answers.queuePage, {
    query: queuesQuery,
  }),
  operation('GET /v1/queues/{name}', 'Get a queue', getQueue, answers.queueAnswer),
  operation('PUT /v1/queues/{name}', "Replace a queue's settings", configureQueue, answers.queueAnswer, {
    body: queueSettings,
  }),
  operation('DELETE /v1/queues/{name}', "Drop a queue's settings", resetQueue, answers.queueAnswer),
  operation('POST /v1/queues/{name}/pause', 'Pause a queue', pauseQueue, answers.queueAnswer),
  operation('POST /v1/queues/{name}/resume', 'Resume a queue', resumeQueue, answers.queueAnswer),
  operation(
    'GET /v1/destinations',
    'Get the latency and timeout advice of routes',
    listDestinations,
    answers.destinations,
  ),
  operation(
    'GET /v1/system',
    'Get the state of Redis, the workers and the backlog',
    reportSystem,
    answers.systemReport,
  ),
];
