import type { Task } from '@holdline/client';
import { holdline } from './holdline.ts';

/** Waits until the task has ended and any webhook has been answered, and prints what happened when. */
export async function printTimeline(id: string): Promise<void> {
  let task: Task<unknown> = await holdline.tasks.wait(id);
  while (task.webhook?.status === 'pending' && !task.webhook.error) task = await holdline.tasks.get(id);

  const print = (time: string | null, event: string): void => {
    const offset = time ? `+${((Date.parse(time) - Date.parse(task.createdAt)) / 1000).toFixed(2)}s` : '';
    console.log(`  ${offset.padStart(7)}  ${event}`);
  };
  console.log(`\n  Task ${task.id}`);
  print(task.createdAt, `created: ${task.method} ${new URL(task.targetUrl).pathname}`);
  for (const { number, startedAt, outcome, statusCode, durationMs } of task.attempts) {
    print(startedAt, `attempt ${number}: ${outcome}${statusCode ? ` (${statusCode})` : ''} after ${durationMs} ms`);
  }
  if (task.response) print(null, task.pollConfig ? 'polling' : 'waiting, with no connection held');
  print(task.completedAt, task.error ? `${task.status}: ${task.error}` : task.status);
  if (task.webhook) print(null, `webhook ${task.webhook.status}`);
}

/** The same for a task and each of its follow-ups, once the last has ended. */
export async function printChain(id: string): Promise<void> {
  const ids: string[] = [];
  for (let next: string | null = id; next; next = (await holdline.tasks.wait(next)).nextTask) ids.push(next);
  for (const each of ids) await printTimeline(each);
}
