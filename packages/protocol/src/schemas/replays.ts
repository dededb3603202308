// The requests for failures and replays.
import { z } from 'zod';
import { CAUSES, causeNamed } from '../cause.ts';
import { REPLAY_RATE } from '../constants.ts';
import { bound, expected, fields, flag, toNumber, word } from './fields.ts';
import { filter } from './queries.ts';
import { retryChanges } from './requests.ts';

const failed = {
  ...filter,
  status: z
    .preprocess((value) => String(value).split(','), z.array(word(['failed', 'timeout', 'cancelled'])))
    .optional()
    .meta({ description: 'By default `failed` and `timeout`', tsType: 'Status | Status[]' }),
  since: bound('00:00:00').optional().describe('The earliest time of failing, included'),
  until: bound('23:59:59.999').optional().describe('The latest time of failing, included'),
};

export const failureFilter = fields(failed).meta({ id: 'FailureFilter' });

const rateError = expected(`in tasks a second, above 0 up to ${REPLAY_RATE.most}`);
const rate = z
  .preprocess(
    toNumber,
    z.number({ error: rateError }).positive({ error: rateError }).max(REPLAY_RATE.most, { error: rateError }),
  )
  .describe('Tasks a second');

const NAMES = Object.values(CAUSES).map(({ name }) => name);
const causeError = expected(`a status code such as 503 or 5xx, or one of ${Object.keys(CAUSES).join(', ')}`);
const cause = z.preprocess(
  (value) => causeNamed(String(value)),
  z.string().refine((name) => NAMES.includes(name) || /^HTTP [3-5](\d\d|xx)$/.test(name), { error: causeError }),
);
const causesError = expected('a list of 1 to 100 causes');

export const replayRequest = fields(
  {
    ...failed,
    causes: z
      .preprocess(
        (value) => [value].flat(),
        z.array(cause).min(1, { error: causesError }).max(100, { error: causesError }),
      )
      .optional()
      .describe('As `GET /v1/failures` names them, or as `503` or `5xx`. By default, what an outage causes'),
    includeUnknown: flag.optional().describe('Also takes tasks that the target may have acted on'),
    rate: rate.optional(),
    ...retryChanges,
    dryRun: flag.optional().describe('Counts, and changes nothing'),
  },
  failed,
)
  .refine(
    ({ headers = {}, host, route }) => Object.keys(headers).length === 0 || host || route,
    'has headers, and so needs a host or a route; otherwise a credential would go to every target',
  )
  .refine(
    ({ fresh, includeUnknown }) => !(fresh && includeUnknown),
    'has both fresh and includeUnknown, which could have a target do the same work twice. Drop one',
  )
  .meta({ id: 'ReplayRequest' });

export const replayChange = fields({ rate }).meta({ id: 'ReplayChange' });

export type FailureFields = z.output<typeof failureFilter>;
export type ReplayFields = z.output<typeof replayRequest>;
