import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { MEMORY_CROWDED, MEMORY_FULL } from '@holdline/client/protocol';
import { EVENTS_CHANNEL } from './keys.ts';

interface BullScript {
  name: string;
  content: string;
}

const LUA = new URL('./lua/', import.meta.url);

// Past maxmemory accepted tasks must still finish; the create step does its own refusing, well before that.
const SHEBANG = '#!lua flags=allow-oom';

const CONSTANTS = Object.entries({ EVENTS_CHANNEL, MEMORY_CROWDED, MEMORY_FULL }).map(
  ([name, value]) => `local ${name} = ${JSON.stringify(value)}`,
);

function read(file: string): string {
  return readFileSync(new URL(file, LUA), 'utf8');
}

/** Each file gets a block of its own, so that its locals are private. */
function readFolder(folder: string): string[] {
  const files = readdirSync(new URL(folder, LUA)).sort();
  return files.map((file) => `do\n${read(`${folder}/${file}`)}end`);
}

function asFunction({ name, content }: BullScript): string {
  return `local function ${name}(KEYS, ARGV)\n${content}\nend`;
}

/** The one script that runs every step, with BullMQ's own add scripts inside it (see lua/model/jobs.lua). */
export function assembleScript(): string {
  const bull = createRequire(import.meta.url)('bullmq/dist/cjs/scripts/index.js');
  const borrowed = [bull.addStandardJob, bull.addDelayedJob].map(asFunction);
  return [
    SHEBANG,
    ...borrowed,
    ...CONSTANTS,
    read('prelude.lua'),
    ...readFolder('model'),
    ...readFolder('steps'),
    read('main.lua'),
  ].join('\n');
}
