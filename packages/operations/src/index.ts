export {
  type CallReport,
  type Consumers,
  createdAt,
  HistoryError,
  hasStatus,
  headerValue,
  type ListQuery,
  outgoingKeyOf,
  type PollRule,
  type ReadScope,
  type Reports,
  type RequestKind,
  type ScheduleState,
  type SizedTask,
  type TaskRecord,
  type TaskSpec,
  type TaskState,
  type TaskSummary,
  type WebhookReport,
  type WorkerPool,
} from '@holdline/engine';
export { check } from './check.ts';
export { type Config, readConfig } from './config.ts';
export { type Context, openContext } from './context.ts';
export type { Provider } from './providers/provider.ts';
export { toProviderSettings } from './providers/settings.ts';
export { verifyEvent } from './providers/signatures.ts';
export type { TokenFailure } from './providers/token-request.ts';
export { providerJson } from './providers/view.ts';
export { toNewSchedule } from './schedules/request.ts';
export { scheduleJson, showSchedule } from './schedules/view.ts';
export { SESSION_MS } from './sessions.ts';
export { ALL_ROUTES } from './statistics.ts';
export { actOnTasks } from './tasks/bulk.ts';
export type { NotYet, SignalContent } from './tasks/commands.ts';
export type { Creation, NewTask } from './tasks/create.ts';
export { ownCredentials } from './tasks/echoes.ts';
export { postponement } from './tasks/hold-fields.ts';
export { applyMessage } from './tasks/messages.ts';
export { guardUrl, type JsonObject, type RequestHeaders } from './tasks/new-task.ts';
export { withSecretsHidden } from './tasks/read-key.ts';
export { type PageQuery, toListQuery } from './tasks/reads.ts';
export { toNewTask } from './tasks/request.ts';
export { barToRetry, notRetryable } from './tasks/retry.ts';
export { assertTakesSignals, toSignal } from './tasks/signal.ts';
export { isTokenOf, signalAddress, taskIdOfToken } from './tasks/token.ts';
export { signalledJson, taskJson, webhookJson } from './tasks/view.ts';
export type { Sample } from './trends.ts';
