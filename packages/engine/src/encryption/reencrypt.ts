// Encrypts again, with the first key, all that another key encrypted. Each value is replaced only if it is still the one
// that was read, so this can run beside any work, and stop anywhere.
import { invalid, type Keyring, type Logger, Refusal } from '@holdline/core';
import { type Reencryption, STATUSES } from '@holdline/protocol';
import type { Shard } from '../batching/shard.ts';
import type { Engine } from '../engine.ts';
import { isTaskId } from '../id.ts';
import { encodeSpec } from '../spec.ts';
import type { TaskRecord } from '../state.ts';
import { requireCurrentKey } from './key-check.ts';
import { rewriteAppendOnlyFiles } from './rewrite.ts';
import type { Secrets } from './secrets.ts';
import { decryptSpec, encryptSpec } from './spec.ts';

const TASKS_PER_STEP = 200;
const MESSAGES_PER_STEP = 20;
/** Its key's id and its nonce, which tell one encrypted value from another. */
const MARK_LENGTH = 23;

/** `after` is where the part goes on, if it does. */
type Step = Omit<Reencryption, 'nextCursor'> & { after?: string };

export class Reencrypter {
  constructor(
    private readonly engine: Engine,
    private readonly secrets: Secrets,
    private readonly keyring: Keyring,
    private readonly logger: Logger,
  ) {}

  /**
   * Does one bounded step. The parts are each shard's tasks and messages, and then the secrets. A cursor also has the id of
   * the key, and how many values could not be decrypted so far.
   */
  async step(cursor = `${this.keyring.currentId}.0.0.`): Promise<Reencryption> {
    const { engine, keyring } = this;
    const [, keyId, failures, index, from = ''] = /^([\w-]+)\.(\d+)\.(\d+)\.([\w-]*)$/.exec(cursor) ?? [];
    const part = Number(index);
    if (!(part <= 2 * engine.shards.all.length)) throw invalid('cursor must be the nextCursor of an earlier step.');
    if (keyId !== keyring.currentId) {
      const remedy = 'Give all of them the new key first in HOLDLINE_ENCRYPTION_KEY, and begin again.';
      throw new Refusal(409, 'keys_differ', `Holdline's processes encrypt with different keys. ${remedy}`);
    }
    const shard = engine.shards.all[part >> 1];
    const stepOn = part % 2 ? this.messagesStep : this.tasksStep;
    const { after, ...counts } = await (shard ? stepOn.call(this, shard, from) : this.secretsStep(from));
    const failed = Number(failures) + counts.undecryptable;
    if (shard || after) return { ...counts, nextCursor: [keyId, failed, after ? part : part + 1, after].join('.') };
    if (failed === 0) {
      await requireCurrentKey(engine.redis, keyring);
      await rewriteAppendOnlyFiles(engine.redis, this.logger);
    }
    return { ...counts, nextCursor: null };
  }

  private async tasksStep(shard: Shard, after: string): Promise<Step> {
    const page = await this.engine.lister.oldest(shard, [...STATUSES], after, TASKS_PER_STEP);
    const step: Step = { reencrypted: 0, undecryptable: 0, after: page.last };
    await this.engine.reader.load(page.tasks, 'spec', (tasks) =>
      Promise.all(tasks.map((task) => this.reencryptTask(shard, task, step))),
    );
    return step;
  }

  private async messagesStep(shard: Shard, after: string): Promise<Step> {
    const { ids } = (await shard.run('listMessages', { after, count: MESSAGES_PER_STEP })).result;
    const step: Step = { reencrypted: 0, undecryptable: 0, after: ids[MESSAGES_PER_STEP - 1] };
    const messages = await this.engine.reader.tasksOf([await shard.run('read', { ids, view: 'spec' })], 'spec');
    await Promise.all(messages.map((message) => this.reencryptTask(shard, message, step)));
    return step;
  }

  private async reencryptTask(shard: Shard, { id, spec: stored }: TaskRecord, step: Step): Promise<void> {
    if (!stored.encrypted || this.keyring.isCurrent(stored.encrypted)) return;
    const spec = decryptSpec(stored, this.keyring);
    step[spec.encrypted ? 'undecryptable' : 'reencrypted']++;
    if (spec.encrypted) return;
    const expected = stored.encrypted.slice(0, MARK_LENGTH);
    const args = { id, expected, spec: encodeSpec(encryptSpec(spec, this.keyring)) };
    const mayHaveMoved = async (): Promise<boolean> =>
      (await shard.run('replaceSpec', args)).result.isAbsent && isTaskId(id);
    while ((await mayHaveMoved()) && (await this.engine.commands.restore(id)));
  }

  private async secretsStep(cursor: string): Promise<Step> {
    const { result } = await this.engine.shards.first.run('scanSecrets', { cursor: cursor || '0' });
    const step: Step = { reencrypted: 0, undecryptable: 0, after: result.cursor === '0' ? undefined : result.cursor };
    for (const name of result.names) {
      const outcome = await this.secrets.reencrypt(name);
      if (outcome) step[outcome]++;
    }
    return step;
  }
}
