import { Refusal, sendJson, UNCOUNTED_BYTES, untilSent } from '@holdline/core';
import type { Creation, TaskState } from '@holdline/operations';
import { type Context, check, toNewTask } from '@holdline/operations';
import { isEnding } from '@holdline/protocol';
import { retryRequest } from '@holdline/protocol/schemas';
import type { RequestHandler, Response } from 'express';
import { createdJson, repeatedJson } from '../answers.ts';
import { readObject } from '../body.ts';
import { releaseBody } from '../bytes.ts';
import { readWait } from '../query.ts';
import { readHeaders } from '../request-headers.ts';

export function refuseIfStopping({ stopping }: Context): void {
  if (stopping.aborted) throw new Refusal(503, 'stopping', 'This process is stopping. Try again.', 1);
}

function isAtRest(state: TaskState): boolean {
  return isEnding(state.status) || state.status === 'waiting';
}

async function answerRepeat({ tasks }: Context, response: Response, id: string, wait: number): Promise<void> {
  sendJson(response, 200, repeatedJson(await tasks.wait(id, wait, isAtRest, untilSent(response))));
}

/** Redis has the task, so the answer is a 201 whatever happens to the wait. It is then the task `asCreated`. */
async function answerAtRest(
  { tasks }: Context,
  response: Response,
  { id, asCreated }: { id: string; asCreated: Buffer },
  wait: number,
): Promise<void> {
  const task = await tasks.wait(id, wait, isAtRest, untilSent(response)).catch(() => undefined);
  sendJson(response, 201, task ? createdJson(task) : asCreated.toString());
}

/** Nothing here may hold on to the request's text, so that a large one need not count against the budget during a wait. */
export function answerCreation(
  context: Context,
  response: Response,
  creation: Creation,
  wait: number,
): Promise<void> | void {
  if ('existing' in creation) {
    releaseBody(response.req);
    return answerRepeat(context, response, creation.existing, wait);
  }
  const { created } = creation;
  if (!wait) return sendJson(response, 201, createdJson(created));
  const isBodyOmitted = (created.body?.length ?? 0) > UNCOUNTED_BYTES;
  const asCreated = Buffer.from(createdJson({ ...created, isBodyOmitted }));
  if (asCreated.length <= UNCOUNTED_BYTES) releaseBody(response.req);
  return answerAtRest(context, response, { id: created.id, asCreated }, wait);
}

export function createTask(context: Context): RequestHandler {
  return async (request, response) => {
    const wait = readWait(request);
    const task = toNewTask(context, await readObject(request), readHeaders(request));
    refuseIfStopping(context);
    return answerCreation(context, response, await context.creator.create(task), wait);
  };
}

export function retryTask(context: Context): RequestHandler<{ id: string }> {
  return async (request, response) => {
    const wait = readWait(request);
    const changes = check(retryRequest, (await readObject(request)).value);
    refuseIfStopping(context);
    const creation = await context.creator.retry(request.params.id, changes, context.publicUrl);
    return answerCreation(context, response, creation, wait);
  };
}
