import type { Task, TaskFilter } from '@holdline/client';
import { connect, EXACT } from '../client.ts';
import { present } from '../output/json.ts';
import { type OutputOptions, print, remark } from '../output/print.ts';
import { filterOf } from './filter.ts';
import { printTasks } from './view.ts';

export async function listTasks(options: TaskFilter & OutputOptions & { limit: number }): Promise<void> {
  const tasks: Task[] = [];
  let hasMore = false;
  for await (const task of connect(options.json ? EXACT : {}).tasks.list(filterOf(options))) {
    hasMore = tasks.length >= options.limit;
    if (hasMore) break;
    tasks.push(task);
  }
  present(options, tasks, tasks.length > 0 ? printTasks : () => print('No task matches.'));
  if (hasMore) remark('More tasks match. Raise --limit, or use "holdline tasks export" for all of them.');
}
