import { setTimeout as pause } from 'node:timers/promises';

export interface Reading<Value> {
  value: Value;
  /** It is only as far as the work has come. */
  isPartial: boolean;
}

interface Entry {
  last?: { value: unknown };
  soFar?: () => unknown;
  work?: Promise<void>;
  restsUntil: number;
}

/** A page waits this long for an answer that is new. */
const PATIENCE_MS = 120;
/** Slow work then rests so many times as long as it took, so that open pages take little from the tasks. */
const REST = 10;
const MOST_KEPT = 50;

/**
 * For what takes a pass over many tasks, routes or queues. A quick answer is always new. For a slow one, a page shows the
 * last, or else what there is so far, and its next refresh has the rest.
 */
export class Recent {
  private readonly entries = new Map<string, Entry>();

  /** `work` may give `onProgress` a way to get a part of the answer. Until then that is `nothing`. */
  async read<Value>(
    key: unknown[],
    nothing: Value,
    work: (onProgress: (soFar: () => Value) => void) => Promise<Value>,
  ): Promise<Reading<Value>> {
    const entry = this.entries.getOrInsert(JSON.stringify(key), { restsUntil: 0 });
    if (this.entries.size > MOST_KEPT) this.entries.delete(this.entries.keys().next().value as string);
    if (!entry.work && performance.now() >= entry.restsUntil) {
      entry.work = this.renew(entry, work);
      entry.work.catch(() => {});
    }
    if (entry.work) await Promise.race([entry.work, pause(PATIENCE_MS)]);
    const value = entry.last ? entry.last.value : (entry.soFar?.() ?? nothing);
    return { value: value as Value, isPartial: !entry.last };
  }

  /** After an action, which no answer from before it may contradict. */
  forget(): void {
    this.entries.clear();
  }

  private async renew(
    entry: Entry,
    work: (onProgress: (soFar: () => unknown) => void) => Promise<unknown>,
  ): Promise<void> {
    const began = performance.now();
    try {
      const value = await work((soFar) => {
        entry.soFar = soFar;
      });
      const took = performance.now() - began;
      Object.assign(entry, {
        last: { value },
        restsUntil: took > PATIENCE_MS / 2 ? performance.now() + REST * took : 0,
      });
    } catch (error) {
      entry.last = undefined;
      throw error;
    } finally {
      Object.assign(entry, { work: undefined, soFar: undefined });
    }
  }
}
