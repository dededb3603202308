// The stored state of requests, and of the limiters and workers that they pass through. state.ts has the rest.
import { z } from 'zod';

export const requestKind = z
  .enum(['call', 'webhook'])
  .meta({ id: 'RequestKind', description: 'A poll is of the kind `call`. Each kind has its own limiters and slots' });

const time = z.number();
export const sequence = z.number().describe("From the shard's counter; orders things that would otherwise tie");

export const requestState = z
  .strictObject({
    place: z
      .enum(['hold', 'route', 'origin', 'ready', 'inFlight'])
      .describe("In a hold's backlog, in its route's, in its origin's, ready for a worker, or claimed by one"),
    hold: z.string().optional().describe("In a hold: the name of its health's record"),
    lapsesAt: time.optional().describe('In a hold that is not a pause: when maxHoldTime is over'),
    isPaced: z.boolean().optional().describe("It has had its turn under a 429's pace"),
    probes: z.string().optional().describe('The record of the outage that it probes'),
    startedAt: time.optional().describe('In flight to an origin with some trouble'),
    sequence: sequence.optional().describe('Until it is claimed: its rank among those of its priority'),
    bytes: z.number().optional().describe('From when it is ready, if it is large: how much of a worker it takes'),
    lease: z.string().optional().describe('In flight: the lease that it was claimed under'),
    isDeferred: z.boolean().optional().describe('In flight: its answer waits in the worker for room in Redis'),
    fencingToken: z.string().optional().describe('In flight: what a report on it must carry'),
  })
  .meta({ id: 'RequestState', description: 'An HTTP request, from when it is due until it is reported on' });

export const limiterState = z
  .strictObject({
    admitted: z.number(),
    backlog: z.number(),
    inFlight: z.number().optional().describe('Of a route or an origin'),
    silentSince: time
      .optional()
      .describe('Of a route or an origin: since when it has had requests in flight and no answer'),
    bytes: z.number().optional().describe('Of an origin: the bytes of the requests that it has admitted'),
    deferred: z.number().optional().describe('Of a route: calls whose answer waits for room in Redis'),
    started: z.number().optional().describe('Of a queue: tasks that have made an attempt and not yet left it'),
    returned: z.boolean().optional().describe('Of a queue: a turn was given back, and none was given out since'),
  })
  .meta({ id: 'LimiterState' });

export const workerLimits = z
  .strictObject({ routeConcurrency: z.number(), concurrency: z.number() })
  .meta({ id: 'WorkerLimits' });

export const workerState = z
  .strictObject({
    id: z.string(),
    limits: workerLimits,
    bytes: z.number().optional(),
    calls: z.number(),
    joinedAt: time,
    at: time,
  })
  .meta({ id: 'WorkerState' });

export const shardLimits = z
  .strictObject({
    route: z.number().describe('The most for one route'),
    origin: z.number().describe('The most for one origin'),
    slots: z.number().describe("The shard's share of the workers' slots"),
    reserve: z.number().describe("The slots that only an origin's first request may take"),
    bytes: z.number().optional().describe("The shard's share of the workers' memory for large requests"),
  })
  .meta({ id: 'ShardLimits', description: 'How many requests of a kind may be under way' });

export const slotsState = z
  .strictObject({
    admitted: z.number(),
    bytes: z.number(),
    hasWaiting: z.boolean().optional().describe('Some origin may be waiting for the others to leave it room'),
  })
  .meta({ id: 'SlotsState', description: 'The requests of a kind that all origins together have admitted' });

export type RequestKind = z.infer<typeof requestKind>;
export type Limits = z.infer<typeof workerLimits>;
