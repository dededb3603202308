import { createRequire } from 'node:module';
import type { Connection } from '../connection.ts';

const require = createRequire(import.meta.url);

/**
 * Large answers can take Redis past maxmemory. It would then refuse BullMQ's scripts, no lock could be taken or renewed,
 * and no accepted task would finish. BullMQ keeps the commands that a connection already has.
 */
export function allowJobsPastMaxmemory(redis: Connection): void {
  const { version } = require('bullmq/dist/cjs/version.js');
  const scripts: Record<
    string,
    { name: string; keys: number; content: string }
  > = require('bullmq/dist/cjs/scripts/index.js');
  for (const { name, keys, content } of Object.values(scripts)) {
    redis.defineCommand(`${name}:${version}`, { numberOfKeys: keys, lua: `#!lua flags=allow-oom\n${content}` });
  }
}
