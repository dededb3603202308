// Every request and answer of the API, in zod. A schema with an `id` in its `meta` has that name in the OpenAPI
// document and in wire.generated.ts; `tsType` there sets its TypeScript type. After a change, `npm run generate`.
export * as answers from './answers.ts';
export { MOST_PROBLEMS_SHOWN, YEAR } from './fields.ts';
export * from './groups.ts';
export * from './json-schema.ts';
export * from './providers.ts';
export * from './queries.ts';
export * from './queues.ts';
export * from './replays.ts';
export * from './requests.ts';
export * from './rules.ts';
export * from './schedules.ts';
export { EMPTY_LIST } from './setting.ts';
export * from './signals.ts';
export {
  DEFAULT_SETTINGS,
  type FollowUpFields,
  idempotencyKey,
  type NextFields,
  NOT_DEFAULTS,
  providerName,
  singleTaskRequest,
  type TaskFields,
  type TaskSettings,
  taskFieldNames,
  taskRequest,
} from './task-request.ts';
