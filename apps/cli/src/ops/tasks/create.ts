import { type Holdline, isEnding, type Task, type TaskRequest } from '@holdline/client';
import { connect, EXACT } from '../client.ts';
import { CommandError } from '../command-error.ts';
import { isObject, parseExactly } from '../exact-json.ts';
import { withHeaders } from '../headers.ts';
import { present } from '../output/json.ts';
import type { OutputOptions } from '../output/print.ts';
import { jsonOption, textOption } from '../read-text.ts';
import { printTask } from './view.ts';

/** The other options bear the names of the request's fields. */
interface CreateOptions extends OutputOptions, Omit<TaskRequest, 'targetUrl' | 'payload' | 'metadata' | 'next'> {
  file?: string;
  header?: Record<string, string>;
  payload?: string;
  metadata?: string;
  next?: string;
  wait?: boolean;
}

export async function createTask(url: string | undefined, options: CreateOptions): Promise<void> {
  const request = await requestOf(url, options);
  const holdline = connect(EXACT);
  const created = await holdline.tasks.create(request);
  const task = options.wait ? await settled(holdline, created.task) : created.task;
  present(options, { ...created, task }, printTask);
  if (options.wait && isEnding(task.status) && task.status !== 'completed') process.exitCode = 1;
}

async function requestOf(url: string | undefined, options: CreateOptions): Promise<TaskRequest> {
  const { json, wait, file, header, payload, body, metadata, next, ...fields } = options;
  if (!url && !file) throw new CommandError('Give the URL to call, or a task with --file.');
  const saved = await jsonOption('--file', file && `@${file}`);
  const base = saved ? parseExactly(saved.text) : {};
  if (!isObject(base)) throw new CommandError('--file must hold one task. For many, use "holdline tasks import".');
  const request = {
    ...base,
    ...fields,
    targetUrl: url ?? base.targetUrl,
    payload: (await jsonOption('--payload', payload)) ?? base.payload,
    body: body === undefined ? base.body : await textOption(body),
    metadata: (await jsonOption('--metadata', metadata)) ?? base.metadata,
    next: (await jsonOption('--next', next)) ?? base.next,
  };
  return withHeaders(request, header) as unknown as TaskRequest;
}

async function settled(holdline: Holdline, created: Task): Promise<Task> {
  let task = created;
  for await (task of holdline.tasks.watch(created.id)) if (task.status === 'waiting') break;
  return task;
}
