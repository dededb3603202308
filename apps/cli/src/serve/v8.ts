import { setFlagsFromString } from 'node:v8';

/**
 * How long a process is quiet before V8 gives its memory back. That also throws away compiled code, which costs the next
 * burst a second of CPU. V8 itself would wait only 8 s.
 */
const QUIET_MS = 300_000;

/**
 * Suits V8's garbage collector to a service whose objects nearly all die within milliseconds. Collecting those on
 * several threads takes cores from Redis and the other processes, and saves next to nothing. And one burst of tasks that
 * outlive a collection would have all later ones allocated in the old generation.
 */
export function tuneCollector(): void {
  setFlagsFromString('--no-parallel-scavenge');
  setFlagsFromString('--no-allocation-site-pretenuring');
  setFlagsFromString(`--gc-memory-reducer-start-delay-ms=${QUIET_MS}`);
  setFlagsFromString(`--memory-reducer-delay-ms=${QUIET_MS}`);
}

/**
 * Has V8 optimize a function after a third of its usual count of calls. A task's work is spread over hundreds of small
 * functions, so a new process would otherwise run a tenth slower for its first 30,000 tasks.
 */
export function tuneCompiler(): void {
  setFlagsFromString('--invocation-count-for-turbofan=1000');
}
