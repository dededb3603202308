export {
  type CallReport,
  type Consumers,
  createdAt,
  hasStatus,
  headerValue,
  type ListQuery,
  outgoingKeyOf,
  type PollRule,
  type ReadScope,
  type Reports,
  type RequestKind,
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
export { scheduleJson } from './schedules/view.ts';
export type { NotYet, SignalContent } from './tasks/commands.ts';
export type { Creation, NewTask } from './tasks/create.ts';
export { ownCredentials } from './tasks/echoes.ts';
export { postponement } from './tasks/hold-fields.ts';
export { applyMessage } from './tasks/messages.ts';
export { guardUrl, type JsonObject, type RequestHeaders } from './tasks/new-task.ts';
export { withSecretsHidden } from './tasks/read-key.ts';
export type { PageQuery } from './tasks/reads.ts';
export { toNewTask } from './tasks/request.ts';
export { isTokenOf, signalAddress, taskIdOfToken } from './tasks/token.ts';
export { signalledJson, taskJson, webhookJson } from './tasks/view.ts';
