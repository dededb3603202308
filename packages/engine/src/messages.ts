// What is stored about messages, schedules and groups. state.ts has the rest.
import { CATCH_UPS, OVERLAPS, SKIP_REASONS } from '@holdline/protocol';
import { z } from 'zod';

const time = z.number();

export const purpose = z.enum(['alert', 'groupEnded', 'groupCheck', 'followUp', 'schedule']).meta({
  id: 'Purpose',
  description: 'What a message is for. A worker sends the first two, and carries out the others itself',
});

const inGroup = z.boolean().optional();
export const followUps = z
  .strictObject({ completed: inGroup, failed: inGroup, timeout: inGroup })
  .meta({ id: 'FollowUps', description: "The endings that have a follow-up, and whether it is in the task's group" });

export const scheduleSettings = z
  .strictObject({
    cron: z.string(),
    timezone: z.string(),
    overlap: z.enum(OVERLAPS),
    catchUp: z.enum(CATCH_UPS),
    jitterMs: z.number(),
  })
  .meta({ id: 'ScheduleSettings' });

const runState = z
  .strictObject({
    at: time,
    until: time.optional().describe('Of instants that were missed in a row, the last'),
    task: z.string().optional(),
    skipped: z.enum(SKIP_REASONS).optional(),
  })
  .meta({ id: 'RunState' });

export const scheduleState = z
  .strictObject({
    name: z.string(),
    settings: scheduleSettings,
    isPaused: z.boolean().optional(),
    after: time.describe('No instant up to this time is left to deal with'),
    missedUpTo: time.optional().describe('No worker ran at the instants that are left up to this time'),
    attendedAt: time.optional().describe('When a worker was last seen to attend to it'),
    claimedAt: time.optional().describe("Gives the worker the time on Redis's clock"),
    runs: z.array(runState).optional().describe('The last few, oldest first'),
    unended: z.array(z.string()).optional().describe('The tasks of the last few runs, less those seen to have ended'),
    createdAt: time,
    updatedAt: time,
  })
  .meta({ id: 'ScheduleState' });

export const scheduleStep = z
  .strictObject({
    after: time,
    missedUpTo: time.optional(),
    skipped: z.array(runState).optional(),
    at: time.optional().describe('The instant that a task is made for'),
    ended: z.array(z.string()).optional().describe('Those of `unended` that have ended'),
    dueAt: time.optional().describe('When the next step is due. Absent if none is'),
  })
  .meta({ id: 'ScheduleStep', description: 'What a worker has decided about a schedule' });

export const assignment = z
  .strictObject({ task: z.string(), step: scheduleStep.optional() })
  .meta({ id: 'Assignment', description: 'The id that a message has reserved on another shard, for its task' });

export const groupPart = z
  .strictObject({
    name: z.string(),
    version: z.number().describe('Changes when counts are dropped, so that none is dropped twice'),
    total: z.number().describe('A follow-up counts here from when it is owed, whichever shard it is made on'),
    completed: z.number(),
    failed: z.number(),
    timeout: z.number(),
    cancelled: z.number(),
    open: z.number().describe("The shard's tasks that have not ended, and the follow-ups that it owes"),
    closedAt: time.optional(),
    check: z.string().optional().describe('Once it is closed: the id of the message that it owes when nothing is open'),
    message: z.string().optional().describe("On the group's own shard: the message that is kept for `group.ended`"),
    urlDigest: z.string().optional().describe('Of the URL that this goes to'),
    hasEnded: z.boolean().optional().describe("On the group's own shard"),
  })
  .meta({ id: 'GroupPart', description: "A shard's part of a group. The counts of all parts add up to the group's" });

export type Purpose = z.infer<typeof purpose>;
export type FollowUps = z.infer<typeof followUps>;
export type ScheduleSettings = z.infer<typeof scheduleSettings>;
export type RunState = z.infer<typeof runState>;
export type ScheduleState = z.infer<typeof scheduleState>;
export type ScheduleStep = z.infer<typeof scheduleStep>;
export type GroupPart = z.infer<typeof groupPart>;
