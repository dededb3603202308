import type { Route } from '../console/page.ts';
import { destinationRoute, destinationsRoute } from './destinations.ts';
import { failuresRoute } from './failures.ts';
import { groupRoute, groupsRoute } from './groups.ts';
import { homeRoute } from './home.ts';
import { providerRoute, providersRoute } from './providers/pages.ts';
import { queueRoute, queuesRoute } from './queues.ts';
import { reviewRoute } from './replay-review.ts';
import { replayRoute, replaysRoute } from './replays.ts';
import { scheduleRoute, schedulesRoute } from './schedules.ts';
import { tasksRoute } from './tasks/list.ts';
import { newTaskRoute } from './tasks/new.ts';
import { taskRoute } from './tasks/task.ts';
import { webhooksRoute } from './webhooks.ts';

export const ROUTES: Route[] = [
  homeRoute,
  tasksRoute,
  newTaskRoute,
  taskRoute,
  destinationsRoute,
  destinationRoute,
  queuesRoute,
  queueRoute,
  failuresRoute,
  reviewRoute,
  replaysRoute,
  replayRoute,
  webhooksRoute,
  schedulesRoute,
  scheduleRoute,
  providersRoute,
  providerRoute,
  groupsRoute,
  groupRoute,
];
