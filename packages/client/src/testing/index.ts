export type { TestTask } from './api.ts';
export { type Outcome, type SignedRequest, TestKit, type TestKitOptions } from './kit.ts';
