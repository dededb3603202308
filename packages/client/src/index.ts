export { ENDINGS, isEnding, STATUSES } from '@holdline/protocol';
export type * from '@holdline/protocol/api';
export { HoldlineError, type UnfinishedBatch } from './error.ts';
export { hasEnded } from './has-ended.ts';
export { Holdline } from './holdline.ts';
export type { Fetch } from './http/fetch.ts';
export type { ReplayOptions } from './resources/replays.ts';
export type { RunOptions, ScheduleOptions } from './resources/schedules.ts';
export type { CreateOptions, PageOptions, WaitOptions } from './resources/tasks.ts';
export type { HoldlineOptions, RequestOptions } from './transport.ts';
export { type Middleware, type MiddlewareOptions, verifyCalls, verifyWebhooks } from './verify/middleware.ts';
export {
  type MessageHeaders,
  type VerifiedAlert,
  type VerifiedCall,
  type VerifiedGroup,
  type VerifiedWebhook,
  Verifier,
  type VerifierOptions,
} from './verify/verifier.ts';
