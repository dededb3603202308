import { sendJson, untilSent } from '@holdline/core';
import { type Context, check, scheduleJson, type TaskRecord, toNewSchedule } from '@holdline/operations';
import { scheduleName, scheduleQuery, schedulesQuery } from '@holdline/protocol/schemas';
import type { Request, RequestHandler, Response } from 'express';
import { ListAnswer } from '../answers.ts';
import { readObject } from '../body.ts';
import { readQuery, readWait } from '../query.ts';
import { readHeaders } from '../request-headers.ts';
import { answerCreation, refuseIfStopping } from './create.ts';

type ScheduleHandler = RequestHandler<{ name: string }>;

function nameIn({ params }: Request<{ name: string }>): string {
  return check(scheduleName, params.name, "A schedule's name");
}

function show({ isForReadKey }: Context, schedule: TaskRecord, from?: string): string {
  return scheduleJson(schedule, from ? Date.parse(from) : undefined, isForReadKey);
}

function sendSchedule(context: Context, response: Response, schedule: TaskRecord, from?: string): void {
  sendJson(response, 200, `{"schedule":${show(context, schedule, from)}}`);
}

export function listSchedules(context: Context): RequestHandler {
  return async (request, response) => {
    const { cursor, from } = readQuery(request, schedulesQuery);
    const { schedules, nextCursor } = await context.schedules.list(cursor);
    const answer = new ListAnswer(response, '{"schedules":');
    await context.schedules.load(schedules, (group, isLast) =>
      answer.add(
        group.map((schedule) => show(context, schedule, from)),
        isLast,
      ),
    );
    answer.end(`,"nextCursor":${JSON.stringify(nextCursor)}}`);
  };
}

export function getSchedule(context: Context): ScheduleHandler {
  return async (request, response) => {
    const { from } = readQuery(request, scheduleQuery);
    sendSchedule(context, response, await context.schedules.get(nameIn(request), untilSent(response)), from);
  };
}

export function putSchedule(context: Context): ScheduleHandler {
  return async (request, response) => {
    const name = nameIn(request);
    const schedule = await toNewSchedule(context, await readObject(request));
    sendSchedule(context, response, await context.schedules.put(name, schedule));
  };
}

export function deleteSchedule({ schedules }: Context): ScheduleHandler {
  return async (request, response) => {
    await schedules.delete(nameIn(request));
    sendJson(response, 200, '{"deleted":true}');
  };
}

export function pauseSchedule(context: Context): ScheduleHandler {
  return async (request, response) =>
    sendSchedule(context, response, await context.schedules.setPaused(nameIn(request), true));
}

export function resumeSchedule(context: Context): ScheduleHandler {
  return async (request, response) =>
    sendSchedule(context, response, await context.schedules.setPaused(nameIn(request), false));
}

export function runSchedule(context: Context): ScheduleHandler {
  return async (request, response) => {
    const wait = readWait(request);
    refuseIfStopping(context);
    const creation = await context.schedules.run(context, nameIn(request), readHeaders(request).idempotencyKey);
    return answerCreation(context, response, creation, wait);
  };
}
