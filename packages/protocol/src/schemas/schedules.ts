import { z } from 'zod';
import { CATCH_UPS, OVERLAPS } from '../constants.ts';
import { bound, expected, fields, HOUR, seconds, text, word } from './fields.ts';
import { taskRequest } from './task-request.ts';

const MAX_CRON_LENGTH = 500;

export const scheduleName = text(200);

const cronError = expected('five fields, or six with seconds first, such as "30 2 * * MON-FRI"');
const zoneError = expected('a time zone, such as Europe/Berlin');

export const scheduleRequest = fields({
  cron: z
    .string({ error: cronError })
    .max(MAX_CRON_LENGTH, { error: cronError })
    .describe('Five fields, or six with seconds first, or a word such as `@daily`'),
  timezone: z
    .string({ error: zoneError })
    .trim()
    .min(1, { error: zoneError })
    .max(100, { error: zoneError })
    .default('UTC'),
  task: taskRequest,
  overlap: word(OVERLAPS)
    .default('skip')
    .describe('Whether a run is made while the task of an earlier one has not ended'),
  catchUp: word(CATCH_UPS).default('latest').describe('Which of the runs that were missed are made, up to a day back'),
  jitter: seconds(24 * HOUR, { orZero: true })
    .default(0)
    .describe('Each run starts at random, up to so many seconds after its instant'),
}).meta({ id: 'ScheduleRequest' });

const from = bound('00:00:00').optional().describe('`nextRuns` are those after this time, and not after now');

export const scheduleQuery = fields({ from });
export const schedulesQuery = fields({ from, cursor: scheduleName.optional() });

export type ScheduleFields = z.output<typeof scheduleRequest>;
