import { setImmediate as nextTurn } from 'node:timers/promises';
import { asRefusal, ByteBudget, invalid, Refusal, refusalJson, taskNotFound } from '@holdline/core';
import type { Creation, NewTask, RequestHeaders, TaskRecord } from '@holdline/operations';
import { type Context, check, toNewTask } from '@holdline/operations';
import { MAX_BATCH_BYTES, MAX_BATCH_TASKS, MAX_TASK_BYTES, splitArray } from '@holdline/protocol';
import { batchEnvelope } from '@holdline/protocol/schemas';
import type { RequestHandler } from 'express';
import { createdJson, ListAnswer, repeatedJson } from '../answers.ts';
import { parseObject, parsing, readText, splitFields } from '../body.ts';
import { tooLarge } from '../bytes.ts';
import { readHeaders } from '../request-headers.ts';
import { refuseIfStopping } from './create.ts';

/** A batch is read and stored a slice at a time, so that other requests get their turns in between. */
const SLICE_BYTES = 128 * 1024;
/** What a task costs beside its text, in bytes that would take as long. */
const TASK_BYTES = 2048;
/** The slices of all batches that are on their way to Redis, which is all that a single create can find ahead of it. */
const slicesUnderWay = new ByteBudget(2 ** 20);

interface Slice<Item> {
  items: Item[];
  bytes: number;
}

function splitBatch(text: string): string[] {
  if (/^\s*\[/.test(text)) throw invalid('A batch is an object: {"tasks": [...]}.');
  const texts = splitFields(text);
  // The list stands in for itself, so that nothing of a large batch is parsed before its tasks are counted.
  check(batchEnvelope, Object.fromEntries(Array.from(texts, ([name, value]) => [name, value[0] === '[' ? [] : value])));
  const items = parsing(() => splitArray(texts.get('tasks') as string, MAX_BATCH_TASKS));
  if (items.length > MAX_BATCH_TASKS)
    throw invalid(`tasks may have at most ${MAX_BATCH_TASKS} entries. Split the batch.`);
  return items;
}

/** Text that is not JSON refuses the whole batch, since its tasks cannot be told apart with certainty. */
function readBatchItem(context: Context, text: string, sent: RequestHeaders): NewTask | Refusal {
  if (Buffer.byteLength(text) > MAX_TASK_BYTES) return tooLarge(MAX_TASK_BYTES);
  if (text[0] !== '{') {
    parsing(() => JSON.parse(text));
    return invalid('Each task must be a JSON object.');
  }
  const object = parseObject(text);
  try {
    return toNewTask(context, object, sent);
  } catch (error) {
    return asRefusal(error);
  }
}

async function readSlices<Item>(texts: string[], read: (text: string, index: number) => Item): Promise<Slice<Item>[]> {
  let slice: Slice<Item> = { items: [], bytes: 0 };
  const slices = [slice];
  for (const [index, text] of texts.entries()) {
    if (slice.bytes >= SLICE_BYTES) {
      await nextTurn();
      slice = { items: [], bytes: 0 };
      slices.push(slice);
    }
    slice.items.push(read(text, index));
    slice.bytes += TASK_BYTES + text.length;
  }
  return slices;
}

/** In order. */
async function createAll({ creator }: Context, slices: Slice<NewTask | Refusal>[]): Promise<(Creation | Refusal)[]> {
  const stored: Promise<(Creation | Refusal)[]>[] = [];
  for (const { items, bytes } of slices) {
    const release = await slicesUnderWay.take(bytes);
    const creations = Promise.all(
      items.map((task) => (task instanceof Refusal ? task : creator.create(task).catch(asRefusal))),
    );
    creations.then(release, release);
    stored.push(creations);
  }
  return (await Promise.all(stored)).flat();
}

function resultOf(outcome: Creation | Refusal, found: Map<string, TaskRecord>): string {
  if (outcome instanceof Refusal) return refusalJson(outcome);
  if ('created' in outcome) return createdJson(outcome.created);
  const task = found.get(outcome.existing);
  return task ? repeatedJson(task) : refusalJson(taskNotFound());
}

/** In order. Tasks that already existed are read a few at a time, since their results may be large. */
async function sendResults({ tasks }: Context, outcomes: (Creation | Refusal)[], answer: ListAnswer): Promise<void> {
  const ids = outcomes.map((outcome) => ('existing' in outcome ? outcome.existing : undefined));
  let sent = 0;
  const sendUpTo = (end: number, group: TaskRecord[]): Promise<void> => {
    const found = new Map(group.map((task) => [task.id, task]));
    const results = outcomes.slice(sent, end).map((outcome) => resultOf(outcome, found));
    sent = end;
    return answer.add(results, end === outcomes.length);
  };
  await tasks.load(await tasks.summaries(ids.filter((id) => id !== undefined)), 'all', (group) =>
    sendUpTo(
      group.reduce((from, { id }) => ids.indexOf(id, from) + 1, sent),
      group,
    ),
  );
  await sendUpTo(outcomes.length, []);
}

export function createBatch(context: Context): RequestHandler {
  return async (request, response) => {
    const { idempotencyKey: batchKey, trace } = readHeaders(request);
    const items = splitBatch(await readText(request, MAX_BATCH_BYTES));
    const slices = await readSlices(items, (text, index) => {
      const batch = batchKey ? { key: `${batchKey}#${index}`, batchItem: text } : undefined;
      return readBatchItem(context, text, { trace, batch });
    });
    refuseIfStopping(context);
    const outcomes = await createAll(context, slices);
    const refusals = outcomes.filter((outcome) => outcome instanceof Refusal);
    const outage = refusals.length === outcomes.length && refusals.find(({ status }) => status === 503);
    if (outage) throw outage;
    const answer = new ListAnswer(response, '{"results":');
    await sendResults(context, outcomes, answer);
    answer.end('}');
  };
}
