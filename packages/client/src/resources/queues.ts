import type { Queue, QueueSettings } from '@holdline/protocol';
import { type RequestOptions, segment } from '../transport.ts';
import { Resource } from './resource.ts';

type QueueAnswer = { queue: Queue };

export class Queues extends Resource {
  /** Every queue that has tasks, settings or a pause, by name. */
  list(options?: RequestOptions): AsyncGenerator<Queue> {
    return this.pages('queues', options);
  }

  async get(name: string, options?: RequestOptions): Promise<Queue> {
    return (await this.transport.send<QueueAnswer>('GET', pathOf(name), options)).queue;
  }

  /** Replaces all of the queue's settings. */
  async set(name: string, settings: QueueSettings, options?: RequestOptions): Promise<Queue> {
    const body = this.transport.stringify(settings);
    return (await this.transport.send<QueueAnswer>('PUT', pathOf(name), { ...options, body })).queue;
  }

  /** Drops the settings, never tasks or a pause. */
  async delete(name: string, options?: RequestOptions): Promise<void> {
    await this.transport.send('DELETE', pathOf(name), options);
  }

  async pause(name: string, options?: RequestOptions): Promise<Queue> {
    return (await this.transport.send<QueueAnswer>('POST', `${pathOf(name)}/pause`, options)).queue;
  }

  async resume(name: string, options?: RequestOptions): Promise<Queue> {
    return (await this.transport.send<QueueAnswer>('POST', `${pathOf(name)}/resume`, options)).queue;
  }
}

function pathOf(name: string): string {
  return `queues/${segment("A queue's name", name)}`;
}
