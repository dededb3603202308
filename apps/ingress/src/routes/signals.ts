import { checkJson, Refusal, sendJson, untilSent } from '@holdline/core';
import {
  applyMessage,
  assertTakesSignals,
  type Context,
  check,
  isTokenOf,
  type NotYet,
  type SignalContent,
  signalledJson,
  type TaskRecord,
  taskIdOfToken,
  toSignal,
} from '@holdline/operations';
import { MAX_RESULT_BYTES } from '@holdline/protocol';
import { signalRequest } from '@holdline/protocol/schemas';
import type { Request, RequestHandler, Response } from 'express';
import { parsing, readText, splitFields } from '../body.ts';
import { readBytes } from '../bytes.ts';
import { notingRefusal, readMessage } from '../messages.ts';

type TokenHandler = RequestHandler<{ token: string }>;

async function taskOfToken({ tasks }: Context, token: string): Promise<TaskRecord> {
  const task = await tasks.findTry(taskIdOfToken(token));
  if (task && isTokenOf(task, token)) return task;
  throw new Refusal(404, 'not_found', 'No task has this token. Check that the whole URL was copied.');
}

async function readSignal(request: Request): Promise<SignalContent | NotYet> {
  const text = await readText(request, MAX_RESULT_BYTES);
  const texts = splitFields(/\S/.test(text) ? text : '{}');
  if (texts.size > 0) parsing(() => checkJson(text));
  const result = texts.get('result');
  // Only a result may be an object or a list, and that stays text: its value would take many times its size.
  const values = Array.from(texts, ([name, json]) => [name, /^[{[]/.test(json) ? {} : JSON.parse(json)]);
  return toSignal(check(signalRequest, Object.fromEntries(values)), result);
}

function sendSignalled(response: Response, task: TaskRecord): void {
  sendJson(response, 200, `{"task":${signalledJson(task)}}`);
}

async function takeSignal(context: Context, response: Response, task: TaskRecord, by: 'id' | 'token'): Promise<void> {
  const { commands } = context;
  const signal = await notingRefusal(context, task, by, () => readSignal(response.req));
  const scope = untilSent(response);
  const after =
    'status' in signal ? commands.signal(task, signal, by, scope) : commands.notYet(task, signal, by, scope);
  sendSignalled(response, await after);
}

export function signalByToken(context: Context): TokenHandler {
  return async (request, response) => {
    await takeSignal(context, response, await taskOfToken(context, request.params.token), 'token');
  };
}

export function signalById(context: Context): RequestHandler<{ id: string }> {
  return async (request, response) => {
    const task = await context.tasks.get(request.params.id, 'spec');
    assertTakesSignals(task);
    await takeSignal(context, response, task, 'id');
  };
}

export function receiveCallback(context: Context): TokenHandler {
  return async (request, response) => {
    const task = await taskOfToken(context, request.params.token);
    const rule = task.spec.callbackConfig;
    if (!rule) throw new Refusal(404, 'not_found', 'This task has no callbackConfig. Send a signal to its signalUrl.');
    if (!rule.doneValues) {
      await readBytes(request, MAX_RESULT_BYTES);
      return sendSignalled(
        response,
        await context.commands.notYet(task, { pollNow: true }, 'token', untilSent(response)),
      );
    }
    const message = await notingRefusal(context, task, 'token', async () => {
      const { message } = await readMessage(request);
      if (message.refusal) throw message.refusal;
      return message;
    });
    sendSignalled(response, await applyMessage(context, task, { rule, message }, untilSent(response)));
  };
}
