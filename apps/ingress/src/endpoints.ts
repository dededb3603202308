// The API as one table, from which both the routes and the OpenAPI document are made.

import type { Context } from '@holdline/operations';
import { MAX_BATCH_TASKS } from '@holdline/protocol';
import {
  answers,
  bulkRequest,
  failureFilter,
  groupClosing,
  groupsQuery,
  listQuery,
  providerRequest,
  providersQuery,
  queueSettings,
  queuesQuery,
  reencryptRequest,
  replayChange,
  replayRequest,
  retryRequest,
  scheduleQuery,
  scheduleRequest,
  schedulesQuery,
  signalRequest,
  taskRequest,
  waitQuery,
} from '@holdline/protocol/schemas';
import type { RequestHandler } from 'express';
import { z } from 'zod';
import { createBatch } from './routes/batch.ts';
import { actInBulk } from './routes/bulk.ts';
import { createTask, retryTask } from './routes/create.ts';
import { getDestination, listDestinations, pauseDestination, resumeDestination } from './routes/destinations.ts';
import { closeGroup, getGroup, listGroups } from './routes/groups.ts';
import {
  deleteProvider,
  getProvider,
  listProviderEvents,
  listProviders,
  putProvider,
  receiveEvent,
} from './routes/providers.ts';
import { configureQueue, getQueue, listQueues, pauseQueue, resetQueue, resumeQueue } from './routes/queues.ts';
import { reencrypt } from './routes/reencrypt.ts';
import { changeReplay, getReplay, listFailures, listReplays, startReplay, stopReplay } from './routes/replays.ts';
import { reportSystem } from './routes/reports.ts';
import {
  deleteSchedule,
  getSchedule,
  listSchedules,
  pauseSchedule,
  putSchedule,
  resumeSchedule,
  runSchedule,
} from './routes/schedules.ts';
import { receiveCallback, signalById, signalByToken } from './routes/signals.ts';
import { cancelTask, deleteTask, deleteWebhook, getTask, listTasks, notifyTask } from './routes/tasks.ts';

export interface Endpoint {
  method: 'get' | 'post' | 'put' | 'patch' | 'delete';
  /** As OpenAPI writes it. */
  path: string;
  summary: string;
  /** Its name is the operationId in OpenAPI. */
  handler(context: Context): RequestHandler<never>;
  /** The token in the path is the credential. */
  open?: boolean;
  /** Answers 201 the first time and 200 to a repeat. */
  creates?: boolean;
  takesIdempotencyKey?: boolean;
  query?: z.ZodType;
  body?: z.ZodType;
  /** Absent for a 204. */
  answer?: z.ZodType;
}

function endpoint(
  route: `${Uppercase<Endpoint['method']>} /${string}`,
  summary: string,
  handler: Endpoint['handler'],
  answer?: z.ZodType,
  more?: Partial<Endpoint>,
): Endpoint {
  const [method = '', path = ''] = route.split(' ');
  return { method: method.toLowerCase() as Endpoint['method'], path, summary, handler, answer, ...more };
}

/** Express tries routes in order, so the busiest come first. */
export const ENDPOINTS: Endpoint[] = [
  endpoint('POST /v1/tasks', 'Create a task', createTask, answers.created, {
    creates: true,
    takesIdempotencyKey: true,
    query: waitQuery,
    body: taskRequest,
  }),
  endpoint('POST /v1/signals/{token}', 'End a waiting task', signalByToken, answers.signalAnswer, {
    open: true,
    body: signalRequest,
  }),
  endpoint('POST /v1/callbacks/{token}', "Take a provider's callback", receiveCallback, answers.signalAnswer, {
    open: true,
    body: z.unknown(),
  }),
  endpoint('POST /v1/events/{token}', "Take an event from a provider's webhook", receiveEvent, answers.received, {
    open: true,
    body: z.unknown(),
  }),
  endpoint('POST /v1/tasks/batch', 'Create many tasks', createBatch, answers.batchAnswer, {
    takesIdempotencyKey: true,
    body: z.object({ tasks: z.array(taskRequest).max(MAX_BATCH_TASKS) }),
  }),
  endpoint('GET /v1/tasks/{id}', 'Get a task, or wait for its status to change', getTask, answers.taskAnswer, {
    query: waitQuery,
  }),
  endpoint('GET /v1/tasks', 'List tasks, newest first', listTasks, answers.taskPage, { query: listQuery }),
  endpoint('POST /v1/tasks/{id}/cancel', 'Cancel a task', cancelTask, answers.taskAnswer),
  endpoint('POST /v1/tasks/{id}/retry', 'Run an ended task again, as a new one', retryTask, answers.created, {
    creates: true,
    query: waitQuery,
    body: retryRequest,
  }),
  endpoint('POST /v1/tasks/{id}/signal', 'End a waiting task by its id', signalById, answers.signalAnswer, {
    body: signalRequest,
  }),
  endpoint('POST /v1/tasks/{id}/notify', "Send an ended task's webhook again", notifyTask, answers.taskAnswer),
  endpoint('DELETE /v1/tasks/{id}', 'Stop a task, and erase it', deleteTask),
  endpoint('DELETE /v1/tasks/{id}/webhook', 'Give up a webhook that is owed', deleteWebhook, answers.taskAnswer),
  endpoint('POST /v1/tasks/bulk', 'Act on many tasks', actInBulk, answers.bulkAnswer, {
    body: bulkRequest,
  }),
  endpoint('GET /v1/failures', 'Count failed tasks by route and cause', listFailures, answers.failures, {
    query: failureFilter,
  }),
  endpoint('POST /v1/replays', 'Retry failed tasks at a rate', startReplay, answers.replayAnswer, {
    creates: true,
    takesIdempotencyKey: true,
    body: replayRequest,
  }),
  endpoint('GET /v1/replays', 'List replays, newest first', listReplays, answers.replays),
  endpoint('GET /v1/replays/{id}', 'Get a replay', getReplay, answers.replayAnswer),
  endpoint('PATCH /v1/replays/{id}', "Change a replay's rate", changeReplay, answers.replayAnswer, {
    body: replayChange,
  }),
  endpoint('POST /v1/replays/{id}/stop', 'Stop a replay', stopReplay, answers.replayAnswer),
  endpoint('GET /v1/providers', 'List providers', listProviders, answers.providerPage, { query: providersQuery }),
  endpoint('GET /v1/providers/{name}', 'Get a provider', getProvider, answers.providerAnswer),
  endpoint('PUT /v1/providers/{name}', 'Make or replace a provider', putProvider, answers.providerAnswer, {
    body: providerRequest,
  }),
  endpoint('DELETE /v1/providers/{name}', 'Delete a provider', deleteProvider, answers.deleted),
  endpoint(
    'GET /v1/providers/{name}/events',
    "List a provider's last events",
    listProviderEvents,
    answers.providerEvents,
  ),
  endpoint('GET /v1/schedules', 'List schedules', listSchedules, answers.schedulePage, { query: schedulesQuery }),
  endpoint('GET /v1/schedules/{name}', 'Get a schedule', getSchedule, answers.scheduleAnswer, { query: scheduleQuery }),
  endpoint('PUT /v1/schedules/{name}', 'Make or replace a schedule', putSchedule, answers.scheduleAnswer, {
    body: scheduleRequest,
  }),
  endpoint('DELETE /v1/schedules/{name}', 'Delete a schedule', deleteSchedule, answers.deleted),
  endpoint('POST /v1/schedules/{name}/pause', 'Pause a schedule', pauseSchedule, answers.scheduleAnswer),
  endpoint('POST /v1/schedules/{name}/resume', 'Resume a schedule', resumeSchedule, answers.scheduleAnswer),
  endpoint('POST /v1/schedules/{name}/run', "Make a schedule's task now", runSchedule, answers.created, {
    creates: true,
    takesIdempotencyKey: true,
    query: waitQuery,
  }),
  endpoint('GET /v1/groups', 'List groups', listGroups, answers.groupPage, { query: groupsQuery }),
  endpoint('GET /v1/groups/{name}', "Get a group's counts", getGroup, answers.groupAnswer),
  endpoint('POST /v1/groups/{name}/close', 'Close a group, and have its ending sent', closeGroup, answers.groupAnswer, {
    body: groupClosing,
  }),
  endpoint('GET /v1/queues', 'List the queues that have tasks or settings', listQueues, answers.queuePage, {
    query: queuesQuery,
  }),
  endpoint('GET /v1/queues/{name}', 'Get a queue', getQueue, answers.queueAnswer),
  endpoint('PUT /v1/queues/{name}', "Replace a queue's settings", configureQueue, answers.queueAnswer, {
    body: queueSettings,
  }),
  endpoint('DELETE /v1/queues/{name}', "Drop a queue's settings", resetQueue, answers.queueAnswer),
  endpoint('POST /v1/queues/{name}/pause', 'Pause a queue', pauseQueue, answers.queueAnswer),
  endpoint('POST /v1/queues/{name}/resume', 'Resume a queue', resumeQueue, answers.queueAnswer),
  endpoint(
    'GET /v1/destinations',
    'Get the state, latency and timeout advice of routes',
    listDestinations,
    answers.destinations,
  ),
  endpoint(
    'GET /v1/destinations/{url}',
    'Get a route or an origin, with its history',
    getDestination,
    answers.destinationDetailAnswer,
  ),
  endpoint(
    'POST /v1/destinations/{url}/pause',
    'Hold all requests to a route or an origin',
    pauseDestination,
    answers.destinationAnswer,
  ),
  endpoint(
    'POST /v1/destinations/{url}/resume',
    'End a pause or an automatic hold',
    resumeDestination,
    answers.destinationAnswer,
  ),
  endpoint('GET /v1/system', 'Get the state of Redis, the workers and the backlog', reportSystem, answers.systemReport),
  endpoint(
    'POST /v1/system/reencrypt',
    'Encrypt some credentials again, with the first key',
    reencrypt,
    answers.reencryption,
    {
      body: reencryptRequest,
    },
  ),
];
