// How a batch is written for the script, and how its reply is read. lua/lib/batch.lua and reply.lua are the other side.
import type { Ending } from '@holdline/protocol';
import { z } from 'zod';
import { optionalText, text } from '../ops/fields.ts';
import { type Args, OPERATIONS, type OperationName, type Result } from '../ops.ts';
import { decodeSpec } from '../spec.ts';
import {
  type News,
  type StoredTask,
  type TaskRecord,
  type TaskSummary,
  type TaskTexts,
  VIEWS,
  type View,
} from '../state.ts';

export interface Operation<Name extends OperationName = OperationName> {
  name: Name;
  args: Args<Name>;
  /** The texts of the task that the sender has, which a claim in the same batch is then not sent. */
  known?: TaskTexts;
}

export interface SentBatch {
  operations: Operation[];
  /** Tasks that made an earlier run of it fail, which the script then passes over. */
  faulty: string[];
  /** It may have run already. */
  isResent?: boolean;
}

export interface OversizedTask extends TaskSummary {
  /** The size of the texts that were left out. */
  bytes: number;
}

export interface Reply<Name extends OperationName = OperationName> {
  result: Result<Name>;
  /** The tasks that the operation gives, but for the kinds below. */
  tasks: TaskRecord[];
  /** Those of the view `stored`. */
  stored?: StoredTask[];
  /** Those that did not fit in the reply. */
  oversized?: OversizedTask[];
  /** Those whose stored form is damaged. */
  unreadable?: { id: string; cause: string }[];
}

export type Endings = Partial<Record<Ending, number>>;

/** An error in the script, with the tasks that it came from if the operation was not about them. */
export interface Fault {
  error: string;
  tasks?: string[];
}

/** Exactly one of `results`, `rolledBack` and `otherFormat` is there. */
export interface Summary {
  results?: unknown[];
  endings?: Endings;
  nextTimerInMs?: number;
  news?: News[];
  /** The token of the history that the shard has moved tasks to. */
  history?: string;
  /** One that came after the commit. */
  fault?: Fault;
  rolledBack?: Fault;
  otherFormat?: number;
}

/** `operation` and `sender` count from 1. */
type RawTask = [operation: number, id: string, ...form: RawForm];
type RawForm =
  | [view: View, state: string, ...texts: (string | null)[]]
  | [form: 'sender', state: string, sender: number]
  | [form: 'oversized', state: string, bytes: number]
  | [form: 'unreadable', cause: string];
export type RawReply = [summary: string, ...tasks: RawTask[]];

function fieldsWhere(part: 'args' | 'result', test: (field: unknown) => boolean): Record<OperationName, string[]> {
  const entries = Object.entries(OPERATIONS).map(([name, operation]) => [
    name,
    Object.entries(operation[part].shape).flatMap(([field, schema]) => (test(schema) ? field : [])),
  ]);
  return Object.fromEntries(entries);
}

const TEXT_FIELDS = fieldsWhere('args', (field) => field === text || field === optionalText);
const LIST_FIELDS = fieldsWhere('result', (field) => field instanceof z.ZodArray);

export function textLength({ name, args }: Operation): number {
  let length = 0;
  for (const field of TEXT_FIELDS[name]) length += (args as Record<string, string | undefined>)[field]?.length ?? 0;
  return length;
}

/** JSON.stringify escapes half of a surrogate pair, and Redis's cjson refuses the whole text for it. */
function withoutLoneSurrogates(json: string): string {
  return json.includes('\\ud') ? json.replace(/(\\\\)|\\ud[89a-f]../g, (_, backslash) => backslash ?? '\ufffd') : json;
}

export function encodeBatch({ operations, faulty: faultyIds, isResent }: SentBatch, now?: number): string[] {
  const argv = [''];
  const names = operations.map(({ name }) => name);
  const args = operations.map(({ name, args: given }) => {
    const fields = TEXT_FIELDS[name];
    const sent: Record<string, unknown> = fields.length > 0 ? { ...given } : given;
    for (const field of fields) if (sent[field] !== undefined) sent[field] = argv.push(sent[field] as string);
    return sent;
  });
  const faulty = faultyIds.length > 0 ? Object.fromEntries(faultyIds.map((id) => [id, true])) : undefined;
  argv[0] = withoutLoneSurrogates(JSON.stringify({ names, args, faulty, isResent, now }));
  return argv;
}

export function toRecord({ id, state, texts }: StoredTask, view: View): TaskRecord {
  const names: readonly (keyof TaskTexts)[] = VIEWS[view];
  const textOf = (name: keyof TaskTexts): string | undefined => texts[names.indexOf(name)] ?? undefined;
  return {
    id,
    state: JSON.parse(state),
    spec: decodeSpec(textOf('spec') ?? '{}'),
    body: textOf('body'),
    result: textOf('result'),
    response: textOf('response'),
    lateResult: textOf('lateResult'),
    progress: textOf('progress'),
  };
}

function addTask(reply: Reply, batch: Operation[], [, id, ...form]: RawTask): void {
  if (form[0] === 'unreadable') throw new Error(form[1]);
  if (form[0] === 'oversized') {
    reply.oversized ??= [];
    reply.oversized.push({ id, state: JSON.parse(form[1]), bytes: form[2] });
  } else if (form[0] === 'sender') {
    const { spec, body, result } = (batch[form[2] - 1] as Operation).known as TaskTexts;
    reply.tasks.push({
      id,
      state: JSON.parse(form[1]),
      spec,
      body,
      result,
      response: undefined,
      lateResult: undefined,
      progress: undefined,
    });
  } else {
    const [view, state, ...texts] = form;
    if (view !== 'stored') reply.tasks.push(toRecord({ id, state, texts }, view));
    else {
      reply.stored ??= [];
      reply.stored.push({ id, state, texts });
    }
  }
}

/** One for each operation of a batch that was committed. */
export function decodeReplies(batch: Operation[], results: unknown[], [, ...tasks]: RawReply): Reply[] {
  const replies = batch.map(({ name }, index): Reply => {
    const result = (results[index] || {}) as Record<string, unknown>;
    // cjson writes an empty list as an object.
    for (const field of LIST_FIELDS[name]) if (!Array.isArray(result[field])) result[field] = [];
    return { result, tasks: [] };
  });
  for (const task of tasks) {
    const reply = replies[task[0] - 1] as Reply;
    try {
      addTask(reply, batch, task);
    } catch (error) {
      reply.unreadable ??= [];
      // V8 quotes the text around a fault in JSON, which may hold a credential.
      reply.unreadable.push({ id: task[1], cause: error instanceof SyntaxError ? 'It is not JSON' : String(error) });
    }
  }
  return replies;
}
