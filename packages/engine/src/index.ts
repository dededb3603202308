export type { Endings, Reply } from './batching/codec.ts';
export type { Shard } from './batching/shard.ts';
export { chunks } from './batching/shards.ts';
export { Consumers, type ConsumersOptions } from './consumer/consumers.ts';
export type { CallReport, Reports, WebhookReport, WorkerPool } from './consumer/pool.ts';
export { Reencrypter } from './encryption/reencrypt.ts';
export { type Secret, Secrets } from './encryption/secrets.ts';
export { decryptSpec, encryptSpec, redactPollConfig } from './encryption/spec.ts';
export { Engine } from './engine.ts';
export { HistoryError, type HistoryStore } from './history/store.ts';
export { createdAt, ID_LENGTH, isTaskId, MAX_SHARDS, messageId, newTaskId, shardOf } from './id.ts';
export type { Chore } from './maintenance/chores.ts';
export { saltedFormat1Fingerprint } from './migrations/rewrite-tasks.ts';
export { newNonce } from './nonce.ts';
export type { Args, Result } from './ops.ts';
export { readEvent } from './reads/events.ts';
export { Filter, hasStatus, type ListQuery } from './reads/filter.ts';
export type { Position } from './reads/listing.ts';
export type { GroupUser, ReadScope, SizedTask } from './reads/tasks.ts';
export type { RedisSettings } from './settings.ts';
export * from './spec.ts';
export {
  type AttemptState,
  type CallSample,
  type DueAlert,
  type FollowUps,
  type GroupPart,
  type Limits,
  outgoingKeyOf,
  type Purpose,
  type ReplayState,
  type RequestKind,
  type RunState,
  type ScheduleSettings,
  type ScheduleState,
  type ScheduleStep,
  type Sign,
  STATE_DEFAULTS,
  type Tally,
  type TaskRecord,
  type TaskState,
  type TaskSummary,
  type View,
} from './state.ts';
export { termsFor } from './terms.ts';
