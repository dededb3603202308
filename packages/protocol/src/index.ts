// What the SDK, the commands and the server must agree on. The SDK bundles this entry and every command loads it, so
// nothing here may import zod: the schemas are in `@holdline/protocol/schemas`.
export * from './address.ts';
export * from './api.ts';
export * from './cause.ts';
export * from './excerpt.ts';
export * from './memoize.ts';
export * from './sequence.ts';
export * from './signatures.ts';
export * from './split-json.ts';
export * from './template.ts';
export { HELD_BY_IN_WORDS, isHanging, worstFirst } from './trouble.ts';
