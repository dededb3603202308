import type { RequestKind, WorkerPool } from '@holdline/engine';

/** A pool that has the slots and the memory of another, and sees its requests first. */
export function intercepting<Kind extends RequestKind>(
  pool: WorkerPool<Kind>,
  own: Pick<WorkerPool<Kind>, 'run'> & Partial<Pick<WorkerPool<Kind>, 'interrupted'>>,
): WorkerPool<Kind> {
  return {
    bytes: pool.bytes,
    get freeBytes(): number {
      return pool.freeBytes;
    },
    reserve: () => pool.reserve(),
    release: (count) => pool.release(count),
    vacancy: () => pool.vacancy(),
    interrupted: (task) => pool.interrupted(task),
    ...own,
  };
}
