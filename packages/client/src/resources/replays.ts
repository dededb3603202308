import type { Replay, ReplayRequest } from '@holdline/protocol';
import { pause } from '../pause.ts';
import { keyHeader, type RequestOptions, segment } from '../transport.ts';
import { Resource } from './resource.ts';

export interface ReplayOptions extends RequestOptions {
  /** Without one, a random key covers the SDK's own retries. */
  idempotencyKey?: string;
}

type ReplayAnswer = { replay: Replay };

const WATCH_EVERY_MS = 250;

export class Replays extends Resource {
  /** Has the server retry failed tasks at a rate. With `dryRun` it only counts them. */
  async create(request: ReplayRequest = {}, { idempotencyKey, signal }: ReplayOptions = {}): Promise<Replay> {
    const body = this.transport.stringify(request);
    const headers = keyHeader(idempotencyKey);
    return (await this.transport.send<ReplayAnswer>('POST', 'replays', { body, headers, signal })).replay;
  }

  /** Those that are sending and the last 100 of the others, newest first. */
  async list(options?: RequestOptions): Promise<Replay[]> {
    return (await this.transport.send<{ replays: Replay[] }>('GET', 'replays', options)).replays;
  }

  async get(id: string, options?: RequestOptions): Promise<Replay> {
    return (await this.transport.send<ReplayAnswer>('GET', pathOf(id), options)).replay;
  }

  /** Yields the replay now, and again whenever it is seen to have changed, until it is done or stopped. */
  async *watch(id: string, options?: RequestOptions): AsyncGenerator<Replay> {
    for (let before = ''; ; await pause(WATCH_EVERY_MS, options?.signal)) {
      const replay = await this.get(id, options);
      const now = JSON.stringify(replay);
      if (now !== before) yield replay;
      if (replay.state !== 'running') return;
      before = now;
    }
  }

  /** What was not sent stays replayable. */
  async stop(id: string, options?: RequestOptions): Promise<Replay> {
    return (await this.transport.send<ReplayAnswer>('POST', `${pathOf(id)}/stop`, options)).replay;
  }

  async setRate(id: string, rate: number, options?: RequestOptions): Promise<Replay> {
    const body = this.transport.stringify({ rate });
    return (await this.transport.send<ReplayAnswer>('PATCH', pathOf(id), { ...options, body })).replay;
  }
}

function pathOf(id: string): string {
  return `replays/${segment("A replay's id", id)}`;
}
