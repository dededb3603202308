import { EventEmitter } from 'node:events';
import { Cluster, type Redis } from 'ioredis';
import { CHANNEL } from '../keys.ts';
import type { RequestKind } from '../state.ts';
import type { Connection } from './connection.ts';

const RESUBSCRIBE_MS = 5000;

/** The socket that is subscribed. A Cluster's client replaces it without an event. */
function socketOf(subscriber: Connection): unknown {
  if (!(subscriber instanceof Cluster)) return subscriber.stream;
  return (subscriber as unknown as { subscriber: { getInstance(): Redis | null } }).subscriber.getInstance()?.stream;
}

/** What the script publishes to every process. It can be lost with a connection, so nothing relies on it alone. */
export class Notifications {
  private readonly emitter = new EventEmitter().setMaxListeners(0);
  private renewal?: NodeJS.Timeout;
  private socket: unknown;

  constructor(private readonly subscriber: Connection) {
    subscriber.on('message', (_channel: string, message: string) => {
      const [event = '', subject, detail] = message.split(' ');
      if (event === 'abort') this.emitter.emit(event, subject);
      else this.emitter.emit(`${event} ${subject}`, detail);
    });
    subscriber.on('ready', () => this.socket && this.subscribe().catch(() => {}));
  }

  /** Subscribes again and again, because a connection that only listens would never find out that it is half open. */
  async subscribe(): Promise<void> {
    try {
      await this.subscriber.subscribe(CHANNEL);
      const former = this.socket;
      this.socket = socketOf(this.subscriber);
      if (former && former !== this.socket) this.emitter.emit('reconnect');
    } finally {
      clearTimeout(this.renewal);
      if (this.subscriber.status !== 'end') {
        this.renewal = setTimeout(() => this.subscribe().catch(() => {}), RESUBSCRIBE_MS).unref();
      }
    }
  }

  /** It is subscribed again after losing its connection, and may have missed something. Returns the way to stop listening. */
  onReconnect(listener: () => void): () => void {
    this.emitter.on('reconnect', listener);
    return () => this.emitter.off('reconnect', listener);
  }

  /** A task whose call is in flight has ended. */
  onAbort(listener: (id: string) => void): void {
    this.emitter.on('abort', listener);
  }

  /** A shard has a timer that is due before all its others. */
  onTimer(prefix: string, listener: (inMs: number) => void): void {
    this.emitter.on(`timer ${prefix}`, (inMs: string) => listener(Number(inMs)));
  }

  /** A shard has requests of this kind that no worker has claimed. `lease` is to claim them; with none, any may. */
  onReady(prefix: string, kind: RequestKind, listener: (lease: string) => void): void {
    this.emitter.on(`ready ${prefix}${kind}`, listener);
  }

  /** A shard's leader has work that should not wait for its next heartbeat. */
  onChores(prefix: string, listener: () => void): void {
    this.emitter.on(`chores ${prefix}`, listener);
  }

  /** A watched task's status has changed. Returns the way to stop listening. */
  onChange(id: string, listener: () => void): () => void {
    this.emitter.on(`changed ${id}`, listener);
    return () => this.emitter.off(`changed ${id}`, listener);
  }
}
