import { type Logger, occasionally, type StartupError } from '@holdline/core';
import { memoize } from '@holdline/protocol';
import { otherFormatError } from '../format.ts';
import { FORMAT_KEY } from '../keys.ts';
import type { Connection } from '../redis/connection.ts';
import type { Script } from '../redis/script.ts';
import { ShardConnection } from '../redis/shard-connection.ts';
import type { RedisSettings } from '../settings.ts';
import { type Endings, encodeBatch, type Fault, type RawReply, type SentBatch, type Summary } from './codec.ts';
import { type ReplicaReport, ReplicaWait } from './replication.ts';
import { batchScript } from './script.ts';

export interface TransportOptions {
  redis: RedisSettings;
  logger: Logger;
  /** Told of the endings that this process's operations bring about. */
  onEndings?(endings: Endings): void;
  /** Told that the storage format has changed. Nothing is written from then on, and the process should end. */
  onOtherFormat?(error: StartupError): void;
  /** In place of Redis's clock, for tests in simulated time. */
  clock?(): number;
}

/** A shard's way to its master. It has no `replicas` with HOLDLINE_ALLOW_VOLATILE. */
interface Link {
  connection: ShardConnection;
  replicas?: ReplicaWait;
}

const MOST_IDS_LOGGED = 20;
const MOVING = 'Its slot is being moved. If the move has broken off, finish it with `redis-cli --cluster fix`';
const DAMAGE = 'Something in Redis cannot be read or saved. It is set aside and tried again, and the rest goes on';

/** Carries the batches of all shards to the script, and logs what goes wrong there. */
export class Transport {
  private readonly script: Script;
  private readonly reportRefusal: (details: object) => void;
  private readonly reportGoingOn: (details: object) => void;
  /** Logs about once a minute for each subject, since a damaged task is met again and again. */
  private readonly reporterFor: (subject: string) => (details: object) => void;
  private readonly links = new Map<string, Link>();
  private otherFormat?: StartupError;

  constructor(
    private readonly redis: Connection,
    private readonly options: TransportOptions,
  ) {
    this.script = batchScript(redis);
    this.reportRefusal = occasionally(options.logger, 'Redis did not take a batch of changes; it will be sent again');
    this.reportGoingOn = occasionally(options.logger, 'Redis has a replica fewer than it had. Going on without it');
    this.reporterFor = memoize(() => occasionally(options.logger, DAMAGE, 60_000, 'error'));
  }

  isConnected(prefix: string): boolean {
    return this.linkTo(prefix).connection.isConnected;
  }

  /** Rejects if the batch may not have run, or a failover could undo it. */
  async send(prefix: string, batch: SentBatch): Promise<[Summary, RawReply]> {
    if (this.otherFormat) throw this.otherFormat;
    const { connection, replicas } = this.linkTo(prefix);
    // The prefix is no key. So a master that is handing the slot over refuses the script, whichever keys it still has.
    const keys = this.redis.isCluster ? [prefix] : [prefix, FORMAT_KEY];
    const args = [...encodeBatch(batch, this.options.clock?.()), replicas?.argument ?? ''];
    try {
      // With an await here, the batch would leave only after the process had worked through the last one's replies.
      const master = connection.current ?? (await connection.open());
      const running = this.script.runOnce<RawReply>(master, keys, args);
      const begun = replicas?.begin(master) ?? 0;
      const raw = await running;
      const summary: Summary & ReplicaReport = JSON.parse(raw[0]);
      this.takeNote(summary);
      await replicas?.finish(master, summary, begun);
      connection.confirm();
      return [summary, raw];
    } catch (error) {
      const { message } = error as Error;
      const isMoving = /^(ASK|TRYAGAIN) /.test(message);
      if (!isMoving) connection.reset();
      if (error !== this.otherFormat) this.reportRefusal({ shard: prefix, cause: isMoving ? MOVING : message });
      throw error;
    }
  }

  reportFault(operation: string, { error, tasks }: Fault): void {
    this.reporterFor(tasks?.[0] ?? error)({ operation, tasks: tasks?.slice(0, MOST_IDS_LOGGED), cause: error });
  }

  reportUnreadable(tasks: { id: string; cause: string }[]): void {
    this.reportFault('read', { error: tasks[0]?.cause ?? '', tasks: tasks.map(({ id }) => id) });
  }

  private linkTo(prefix: string): Link {
    let link = this.links.get(prefix);
    if (!link) {
      const replicas = this.options.redis.allowVolatile ? undefined : new ReplicaWait(this.reportGoingOn);
      link = { connection: new ShardConnection(this.redis, prefix), replicas };
      this.links.set(prefix, link);
    }
    return link;
  }

  private takeNote({ otherFormat, endings, rolledBack, fault }: Summary): void {
    if (otherFormat) {
      this.otherFormat = otherFormatError(otherFormat);
      this.options.onOtherFormat?.(this.otherFormat);
      throw this.otherFormat;
    }
    if (endings) this.options.onEndings?.(endings);
    if (rolledBack) rolledBack.error = this.script.locate(rolledBack.error);
    if (fault) this.reportFault('addJobs', { error: this.script.locate(fault.error) });
  }
}
