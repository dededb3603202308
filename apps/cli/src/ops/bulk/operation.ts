import type { BulkRequest, Status, Task, TaskFilter } from '@holdline/client';
import type { OutputOptions } from '../output/print.ts';

export interface BulkOptions extends TaskFilter, OutputOptions {
  rate?: number;
  dryRun?: boolean;
  yes?: boolean;
}

/** What `cancel`, `retry` and `notify` each do to a task. */
export interface Operation {
  /** As in "to retry" and "Retried". */
  verb: BulkRequest['action'];
  past: string;
  /** The statuses that it can be applied to, and those it takes when `--status` does not say. */
  statuses: readonly Status[];
  defaultStatuses?: readonly Status[];
  newestFirst?: boolean;
  /** Why a task that matches the filters is left out. This is what makes a second run safe. */
  reasonToSkip?(task: Task): string | undefined;
  /** Said after "N tasks have outcomeUnknown", where that matters. */
  unknownOutcomeAdvice?: string;
  /** For a single task. */
  apply(id: string): Promise<Task>;
  changes?: Pick<BulkRequest, 'fresh' | 'headers'>;
  /** If given, the server keeps the rate, starting this many seconds from now. */
  backlog?(): Promise<number>;
  /** What became of a single task, from what `apply` returned. */
  describe(task: Task): string;
}
