import { type Keyring, type Logger, occasionally } from '@holdline/core';
import { decryptSpec, type Reports, type RequestKind, type TaskRecord, type WorkerPool } from '@holdline/engine';
import { postponement } from './hold-fields.ts';
import { intercepting } from './intercepting-pool.ts';

const CANNOT_DECRYPT = 'Its credentials cannot be decrypted with HOLDLINE_ENCRYPTION_KEY.';
const WEBHOOK_PAUSE_MS = 5000;

/** Neither uses the task up, and neither is a sign of trouble at its destination. */
const HELD: { [Kind in RequestKind]: (task: TaskRecord) => Reports[Kind] } = {
  call: ({ spec }) => ({ status: 'delayed', sign: 'inconclusive', ...postponement(spec, 'always') }),
  webhook: () => ({ status: 'pending', error: CANNOT_DECRYPT, pauseMs: WEBHOOK_PAUSE_MS, sign: 'inconclusive' }),
};

/** The pool, with each task decrypted on its way in. One that cannot be is held until some worker has its key. */
export function decrypting<Kind extends RequestKind>(
  kind: Kind,
  pool: WorkerPool<Kind>,
  keyring: Keyring,
  logger: Logger,
): WorkerPool<Kind> {
  const report = occasionally(logger, `A task is held. ${CANNOT_DECRYPT}`, 10_000, 'error');
  return intercepting(pool, {
    run(task, bytes, interruption, store) {
      task.spec = decryptSpec(task.spec, keyring);
      if (!task.spec.encrypted) return pool.run(task, bytes, interruption, store);
      report({ task: task.id });
      pool.release(1);
      return store(HELD[kind](task));
    },
  });
}
