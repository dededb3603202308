import { DESTINATION_STATES } from '@holdline/protocol';
import { z } from 'zod';
import * as state from '../state.ts';
import { id, ms, nonce, none, operation, optionalText } from './fields.ts';

const destinationReport = z
  .strictObject({
    url: z.string(),
    state: z.enum(DESTINATION_STATES),
    since: ms.optional(),
    limit: z.number(),
    inFlight: z.number(),
    retrying: z.number(),
    held: z.number(),
    waiting: z.number(),
    silentMs: ms.optional(),
  })
  .meta({ id: 'DestinationReport' });

export const DESTINATION_OPERATIONS = {
  /** Takes in what another shard has found out about destinations. */
  hear: operation({ news: z.array(state.news) }, none),
  /** Holds every request to a route or an origin, until it is resumed. */
  pauseDestination: operation({ url: z.string() }, none),
  /** Ends a pause and the automatic holds, of an origin also its routes'. If it gives `after`, send it again with that. */
  resumeDestination: operation(
    { url: z.string(), after: z.string().optional() },
    z.strictObject({ after: z.string().optional() }),
  ),
  /** Some of the routes and origins that are not healthy. */
  listHeld: operation({ count: z.number() }, z.strictObject({ urls: z.array(z.string()) })),
  /** This shard's part of the state of these routes and origins, in the same order. */
  readDestinations: operation(
    { urls: z.array(z.string()) },
    z.strictObject({ destinations: z.array(destinationReport) }),
  ),

  /** The alerts that some of the outages call for. Go on from the `offset` that it gives, which is 0 after the last. */
  reviewOutages: operation(
    { offset: z.number() },
    z.strictObject({ alerts: z.array(state.dueAlert), offset: z.number() }),
  ),
  /** Notes that an alert is made, unless it has been, and stores its `body` as a message to send. */
  announce: operation({ id, alert: state.dueAlert, body: optionalText }, z.strictObject({ isNew: z.boolean() })),

  /** Adds a worker's samples, by route, to the statistics of this minute and hour. */
  addTallies: operation({ nonce, samples: z.record(z.string(), state.callSample) }, none),
  /** The routes that have statistics, the one used last first. */
  listRoutes: operation({}, z.strictObject({ routes: z.array(z.string()) })),
  /** Each route's tally over the last day, in the same order. */
  readTallies: operation({ routes: z.array(z.string()) }, z.strictObject({ tallies: z.array(state.tally) })),
  /** The minutes and hours that these routes have stored, in no set order, and the present minute. */
  readHistories: operation(
    { routes: z.array(z.string()) },
    z.strictObject({ periods: z.array(state.period), minute: z.number() }),
  ),
};
