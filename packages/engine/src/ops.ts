// Every operation of the engine, with its arguments and its result. Each is the file of its name in lua/ops/, and each is
// safe to run twice, because a batch whose reply was lost is sent again.
import type { z } from 'zod';
import { CONSOLE_OPERATIONS } from './ops/console.ts';
import { DESTINATION_OPERATIONS } from './ops/destinations.ts';
import { GROUP_OPERATIONS } from './ops/groups.ts';
import { MESSAGE_OPERATIONS } from './ops/messages.ts';
import { PROVIDER_OPERATIONS } from './ops/providers.ts';
import { QUEUE_OPERATIONS } from './ops/queues.ts';
import { REPLAY_OPERATIONS } from './ops/replays.ts';
import { SCHEDULE_OPERATIONS } from './ops/schedules.ts';
import { SECRET_OPERATIONS } from './ops/secrets.ts';
import { SETTLED_OPERATIONS } from './ops/settled.ts';
import { TASK_OPERATIONS } from './ops/tasks.ts';
import { WORKER_OPERATIONS } from './ops/workers.ts';

export const OPERATIONS = {
  ...TASK_OPERATIONS,
  ...SETTLED_OPERATIONS,
  ...WORKER_OPERATIONS,
  ...QUEUE_OPERATIONS,
  ...DESTINATION_OPERATIONS,
  ...REPLAY_OPERATIONS,
  ...SECRET_OPERATIONS,
  ...PROVIDER_OPERATIONS,
  ...MESSAGE_OPERATIONS,
  ...SCHEDULE_OPERATIONS,
  ...GROUP_OPERATIONS,
  ...CONSOLE_OPERATIONS,
};

export type OperationName = keyof typeof OPERATIONS;
export type Args<Name extends OperationName> = z.infer<(typeof OPERATIONS)[Name]['args']>;
export type Result<Name extends OperationName> = z.infer<(typeof OPERATIONS)[Name]['result']>;

/** Roughly how many tasks or keys an operation touches, where that is more than a few. It bounds a batch. */
export const COSTS: { [Name in OperationName]?: (args: Args<Name>) => number } = {
  read: ({ ids }) => ids.length / 2,
  readInFlight: ({ ids }) => ids.length,
  scan: ({ statuses, prefixes, count }) => (statuses.length * count) / 20 + prefixes.length * 100,
  census: () => 100,
  listOldest: ({ statuses, count }) => (statuses.length * count) / 20,
  addToReplay: ({ tasks }) => tasks.length / 2,
  nextInReplay: ({ most }) => most + 100,
  closeReplay: () => 200,
  readReplays: ({ ids }) => ids.length,
  readSecret: () => 20,
  nextEvent: () => 20,
  listEvents: () => 40,
  pruneEvents: () => 400,
  scanSecrets: () => 200,
  listQueues: ({ count }) => count,
  listGroups: ({ count }) => count,
  reviewGroups: ({ names }) => names.length,
  nextReviews: ({ done, most }) => done.length + most / 20,
  addSamples: () => 200,
  readSamples: () => 25,
  listRoutes: () => 50,
  readTallies: ({ routes }) => routes.length * 5,
  readHistories: ({ routes }) => routes.length * 50,
  addTallies: ({ samples }) => Object.keys(samples).length * 5,
  resumeDestination: () => 200,
  listHeld: () => 100,
  reviewOutages: () => 100,
  readDestinations: ({ urls }) => urls.length * 2,
  fireTimers: () => 100,
  listExpired: ({ most }) => most,
  dropExpired: ({ tasks }) => tasks.length,
  listMovable: ({ most }) => most / 20,
  dropMoved: ({ tasks }) => tasks.length / 2,
  freeKeys: ({ tasks }) => tasks.length / 2,
  repair: () => 100,
};
