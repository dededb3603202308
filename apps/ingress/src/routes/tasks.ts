import { untilSent } from '@holdline/core';
import {
  type Context,
  hasStatus,
  type PageQuery,
  type SizedTask,
  type TaskState,
  taskJson,
  toListQuery,
} from '@holdline/operations';
import { isEnding, type Status } from '@holdline/protocol';
import { listQuery } from '@holdline/protocol/schemas';
import type { RequestHandler } from 'express';
import { ListAnswer, sendTask } from '../answers.ts';
import { readQuery, readWait } from '../query.ts';

type TaskHandler = RequestHandler<{ id: string }>;

export function getTask({ tasks }: Context): TaskHandler {
  return async (request, response) => {
    const { id } = request.params;
    const wait = readWait(request);
    let first: Status | undefined;
    const hasMoved = ({ status }: TaskState): boolean => {
      first ??= status;
      return status !== first || isEnding(status);
    };
    sendTask(response, await tasks.wait(id, wait, hasMoved, untilSent(response)));
  };
}

/** A client that reads slowly keeps only the ids and sizes of its page in memory. */
async function listSizes({ tasks }: Context, query: PageQuery): Promise<[SizedTask[], pagination: string]> {
  const page = await tasks.list(query);
  return [page.tasks.map(({ id, state: { bytes } }) => ({ id, state: { bytes } })), JSON.stringify(page.pagination)];
}

export function listTasks(context: Context): RequestHandler {
  return async (request, response) => {
    const query = toListQuery(readQuery(request, listQuery));
    const [tasks, pagination] = await listSizes(context, query);
    const answer = new ListAnswer(response, '{"tasks":');
    await context.tasks.load(tasks, 'all', (group, isLast) =>
      answer.add(group.filter(({ state }) => hasStatus(query, state)).map(taskJson), isLast),
    );
    answer.end(`,"pagination":${pagination}}`);
  };
}

export function cancelTask({ commands }: Context): TaskHandler {
  return async (request, response) =>
    sendTask(response, await commands.cancel(request.params.id, 'all', untilSent(response)));
}

export function notifyTask({ commands }: Context): TaskHandler {
  return async (request, response) =>
    sendTask(response, await commands.notify(request.params.id, 'all', untilSent(response)));
}

export function deleteTask({ commands }: Context): TaskHandler {
  return async (request, response) => {
    await commands.delete(request.params.id);
    response.writeHead(204).end();
  };
}

export function deleteWebhook({ commands }: Context): TaskHandler {
  return async (request, response) =>
    sendTask(response, await commands.deleteWebhook(request.params.id, 'all', untilSent(response)));
}
