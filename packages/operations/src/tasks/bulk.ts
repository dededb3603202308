import { asRefusal, Refusal } from '@holdline/core';
import type { BulkRequest } from '@holdline/protocol';
import type { Context } from '../context.ts';

async function act(
  { commands, creator, publicUrl }: Context,
  { action, fresh, headers }: BulkRequest,
  { id, delay }: BulkRequest['tasks'][number],
  nonce?: string,
): Promise<{ id: string }> {
  if (action === 'delete') return commands.delete(id, nonce);
  if (action !== 'retry') return commands[action](id, 'state', undefined, nonce);
  const creation = await creator.retry(id, { fresh, headers, delay }, publicUrl);
  return 'created' in creation ? creation.created : { id: creation.existing };
}

/** Gives, in order, the task that was acted on or made, or why none was. With the same `nonce`, a repeat changes nothing. */
export async function actOnTasks(
  context: Context,
  bulk: BulkRequest,
  nonce?: string,
): Promise<({ id: string } | Refusal)[]> {
  if (bulk.action === 'retry') await context.creator.prepareRetries(bulk.tasks.map(({ id }) => id));
  const outcomes = await Promise.all(bulk.tasks.map((task) => act(context, bulk, task, nonce).catch(asRefusal)));
  // Each action is safe to repeat, so an outage fails the whole request, which callers then send again.
  const outage = outcomes.find((outcome) => outcome instanceof Refusal && outcome.status === 503);
  if (outage) throw outage;
  return outcomes;
}
