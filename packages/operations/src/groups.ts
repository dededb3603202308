// Each shard counts its own part of a group, so a task costs its group no extra step. This adds the parts up.
import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { asRefusal, type Keyring, Refusal, routeOf, withoutUrlCredentials } from '@holdline/core';
import {
  type Args,
  BASE_SPEC,
  type Chore,
  type Engine,
  encodeSpec,
  encryptSpec,
  type GroupPart,
  messageId,
} from '@holdline/engine';
import type { Group, GroupEvent, GroupPage } from '@holdline/protocol';

/** In the order of the shards. */
type Parts = (GroupPart | undefined)[];

const PAGE_SIZE = 100;
const REVIEWS_AT_ONCE = 50;

function addUp(name: string, parts: Parts): Group {
  const group: Group = { name, total: 0, completed: 0, failed: 0, timeout: 0, cancelled: 0, closed: false };
  for (const part of parts.filter((each) => each !== undefined)) {
    for (const counter of ['total', 'completed', 'failed', 'timeout', 'cancelled'] as const)
      group[counter] += part[counter];
    group.closed ||= part.closedAt !== undefined;
  }
  return group;
}

export class Groups {
  constructor(
    private readonly engine: Engine,
    private readonly keyring: Keyring,
    /** How long a group that never had a task is kept. */
    private readonly retentionMs: number,
  ) {}

  async get(name: string): Promise<Group> {
    const parts = await this.read(name);
    if (parts.some(Boolean)) return addUp(name, parts);
    throw new Refusal(
      404,
      'not_found',
      'No group has this name. One begins with its first task, and is dropped with its last.',
    );
  }

  async list(after = ''): Promise<GroupPage> {
    const { items, nextCursor } = await this.engine.shards.page(
      'listGroups',
      { after, count: PAGE_SIZE },
      ({ parts }) => parts,
    );
    const groups = Array.from(
      Map.groupBy(items, ({ name }) => name),
      ([name, parts]) => addUp(name, parts),
    );
    return { groups, nextCursor };
  }

  /** Safe to repeat. A group that has no task ends at once. */
  async close(name: string, onCompleteUrl?: string): Promise<Group> {
    const { shards } = this.engine;
    const id = messageId(`group-${randomUUID()}`, shards.indexFor(name));
    const sending = onCompleteUrl && {
      webhook: {
        id,
        route: routeOf(onCompleteUrl),
        urlDigest: this.keyring.digest(withoutUrlCredentials(onCompleteUrl)),
      },
      spec: encodeSpec(encryptSpec({ ...BASE_SPEC, targetUrl: id, onCompleteUrl }, this.keyring)),
    };
    const { refused } = (
      await shards.named(name).run('closeGroup', { ...this.closing(name, shards.indexFor(name)), ...sending })
    ).result;
    if (refused)
      throw new Refusal(409, 'group_closed', 'The group was already closed, with another onCompleteUrl or none.');
    await this.closeOtherShards(name);
    return addUp(name, await this.read(name));
  }

  /** Ends a closed group whose tasks have all ended. Whichever shard has the last of them asks for another check. */
  async check(name: string): Promise<void> {
    const { shards } = this.engine;
    const first = await this.read(name);
    const { closedAt, hasEnded } = first[shards.indexFor(name)] ?? {};
    if (!closedAt || hasEnded) return;
    // Whoever closed it may have died half way.
    if (!first.every((part) => part?.closedAt)) return this.closeOtherShards(name).then(() => this.check(name));
    if (!(await this.isAtRest(name, first))) return;
    const event: GroupEvent = { event: 'group.ended', group: addUp(name, first) };
    const keepMs = event.group.total === 0 ? this.retentionMs : 0;
    await shards.named(name).run('endGroup', { name, closedAt, body: JSON.stringify(event), keepMs });
  }

  /** Drops the groups that have lost their last task. */
  readonly chore: Chore = async (shard) => {
    const { reviews } = (await shard.runChore('nextReviews', { done: [], most: REVIEWS_AT_ONCE })).result;
    const outcomes = await Promise.all(reviews.map(({ name }) => this.dropIfEmpty(name).catch(asRefusal)));
    const done = reviews.filter((_, index) => !outcomes[index]);
    if (done.length > 0) await shard.runChore('nextReviews', { done, most: 0 });
    return done.length === REVIEWS_AT_ONCE;
  };

  private async read(name: string): Promise<Parts> {
    return (await this.engine.shards.runOnAll('readGroup', { name })).map(({ part }) => part);
  }

  private closing(name: string, index: number): Args<'closeGroup'> {
    const check = messageId(`check-${randomUUID()}`, index);
    return { name, check, isOwnShard: index === this.engine.shards.indexFor(name) };
  }

  private async closeOtherShards(name: string): Promise<void> {
    const closings = this.engine.shards.all.map((shard, index) => {
      const args = this.closing(name, index);
      return args.isOwnShard || shard.run('closeGroup', args);
    });
    await Promise.all(closings);
  }

  /** Shards are not read at one moment, and a follow-up can pass from one to another between two reads. A second read shows that. */
  private async isAtRest(name: string, parts: Parts): Promise<boolean> {
    return (
      parts.every((part) => !part?.open) && (parts.length === 1 || isDeepStrictEqual(parts, await this.read(name)))
    );
  }

  /** Its own shard goes last, so that a closed group cannot be closed and announced again while parts of it are left. */
  private async dropIfEmpty(name: string): Promise<void> {
    const { shards, lister } = this.engine;
    const parts = await this.read(name);
    const ownIndex = shards.indexFor(name);
    const own = parts[ownIndex];
    if (!parts.some(Boolean) || (own?.closedAt && !own.hasEnded) || !(await this.isAtRest(name, parts))) return;
    const { tasks, next } = await lister.list({ group: name }, 1);
    if (tasks.length > 0 || next) return;
    await Promise.all(
      parts.map((part, index) => part && index !== ownIndex && shards.all[index]?.run('dropGroup', { part })),
    );
    if (own) await shards.named(name).run('dropGroup', { part: own });
  }
}
