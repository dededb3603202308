// The query strings of the requests for tasks.
import { z } from 'zod';
import { MAX_PAGE_SIZE, MAX_SEARCHABLE_FIELDS, MAX_SEARCHABLE_LENGTH, MAX_WAIT } from '../constants.ts';
import { STATUSES } from '../status.ts';
import { bound, expected, fields, seconds, text, whole, word } from './fields.ts';
import { groupName } from './groups.ts';
import { queueName } from './queues.ts';
import { scheduleName } from './schedules.ts';
import { idempotencyKey, replaceKey } from './task-request.ts';

const MAX_OFFSET = 10_000;
const MAX_CURSOR_LENGTH = 100;

export const waitQuery = fields({ wait: seconds(MAX_WAIT, { orZero: true }).optional() });

/** A number that JSON.parse may have rounded would find another's tasks. */
function isSearchable(value: unknown): boolean {
  if (typeof value === 'string') return [...value].length <= MAX_SEARCHABLE_LENGTH;
  return typeof value === 'boolean' || (typeof value === 'number' && Math.abs(value) <= Number.MAX_SAFE_INTEGER);
}

/** Not a z.record, which drops a field named `__proto__` and would so widen the filter. */
const metadataFilter = z
  .unknown()
  .refine(
    (value): value is Record<string, string> => {
      const values = typeof value === 'object' && value && !Array.isArray(value) ? Object.values(value) : [];
      return values.length > 0 && values.length <= MAX_SEARCHABLE_FIELDS && values.every(isSearchable);
    },
    {
      error: expected(
        `1 to ${MAX_SEARCHABLE_FIELDS} fields, each with one value of up to ${MAX_SEARCHABLE_LENGTH} characters, as in metadata.order=8812`,
      ),
      abort: true,
    },
  )
  .overwrite((value) =>
    Object.fromEntries(Object.entries(value).map(([name, each]) => [name, `${each}`.toWellFormed()])),
  )
  .meta({
    type: 'object',
    description: 'Fields that must all match, as text. In a query, each is `metadata.NAME=VALUE`',
    tsType: 'Record<string, string | number | boolean>',
  });

export const filter = {
  status: z
    .preprocess((value) => String(value).split(','), z.array(word(STATUSES)))
    .optional()
    .meta({ description: 'On the wire, several are comma-separated', tsType: 'Status | Status[]' }),
  queue: queueName.optional(),
  host: z
    .string({ error: expected('a host name') })
    .trim()
    .toLowerCase()
    .regex(/^[^/\s]+$/, { error: expected('a host name with no scheme or path, such as pay.example.com') })
    .optional()
    .describe("The target's host name, with or without its port"),
  route: text(1000).optional().describe('A route as `GET /v1/destinations` names it'),
  since: bound('00:00:00').optional().describe('The earliest `createdAt`, included'),
  until: bound('23:59:59.999').optional().describe('The latest `createdAt`, included'),
  webhook: word(['pending', 'delivered', 'failed']).optional(),
  metadata: metadataFilter.optional(),
  idempotencyKey: idempotencyKey.optional(),
  replaceKey: replaceKey.optional(),
  group: groupName.optional(),
  schedule: scheduleName.optional().describe('The schedule that the task is a run of'),
  q: text(512).optional().describe("A task's id, its idempotency key, or the value of any field of its metadata"),
};

export const taskFilter = fields(filter).meta({ id: 'TaskFilter' });

const cursorError = expected('the nextCursor of an earlier page');

export const listQuery = fields({
  ...filter,
  limit: whole(1, MAX_PAGE_SIZE).default(20),
  offset: whole(0, MAX_OFFSET).default(0),
  cursor: z.string().max(MAX_CURSOR_LENGTH, { error: cursorError }).optional(),
});
