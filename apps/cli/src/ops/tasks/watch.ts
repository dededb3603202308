import type { Task } from '@holdline/client';
import { connectForLongJob, EXACT } from '../client.ts';
import { present } from '../output/json.ts';
import { type OutputOptions, print } from '../output/print.ts';

export async function watchTask(id: string, options: OutputOptions & { timeout?: number }): Promise<void> {
  const { tasks } = await connectForLongJob(EXACT);
  for await (const task of tasks.watch(id, { timeout: options.timeout })) {
    present(options, task, () => print(`${new Date().toISOString()}  ${task.status.padEnd(10)}  ${news(task)}`.trim()));
    process.exitCode = task.status === 'completed' ? 0 : 1;
  }
}

function news(task: Task): string {
  const attempt = task.attempts.at(-1);
  switch (task.status) {
    case 'processing':
      return `attempt ${task.attempts.length} of ${task.maxRetries + 1}`;
    case 'delayed':
      return `until ${task.nextAttemptAt}${attempt?.error ? `, after: ${attempt.error}` : ''}`;
    case 'waiting':
    case 'polling':
      return `until ${task.waitExpiresAt} at the latest`;
    default:
      return task.error ?? '';
  }
}
