export { HoldlineError, type UnfinishedBatch } from './error.ts';
export { hasEnded } from './has-ended.ts';
export { Holdline } from './holdline.ts';
export type * from './protocol/queues.ts';
export type * from './protocol/requests.ts';
export type * from './protocol/system.ts';
export type * from './protocol/tasks.ts';
export { ENDINGS, isEnding, STATUSES } from './protocol/tasks.ts';
export type { CreateOptions, PageOptions, WaitOptions } from './resources/tasks.ts';
export type { HoldlineOptions, RequestOptions } from './transport.ts';
export { type Middleware, type MiddlewareOptions, verifyCalls, verifyWebhooks } from './verify/middleware.ts';
export {
  type MessageHeaders,
  type VerifiedCall,
  type VerifiedWebhook,
  Verifier,
  type VerifierOptions,
} from './verify/verifier.ts';
