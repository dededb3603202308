import type { Status, Task, TaskFilter } from '@holdline/client';
import type { OutputOptions } from '../output/print.ts';

export interface BulkOptions extends TaskFilter, OutputOptions {
  rate?: number;
  dryRun?: boolean;
  yes?: boolean;
}

/** What `cancel`, `retry` and `notify` each do to a task. */
export interface Operation {
  /** As in "to retry" and "Retried". */
  verb: string;
  past: string;
  /** The statuses that it can be applied to, and those it takes when `--status` does not say. */
  statuses: readonly Status[];
  defaultStatuses?: readonly Status[];
  newestFirst?: boolean;
  /** Why a task that matches the filters is left out. This is what makes a second run safe. */
  reasonToSkip?(task: Task): string | undefined;
  /** Said after "N tasks have outcomeUnknown", where that matters. */
  unknownOutcomeAdvice?: string;
  apply(id: string): Promise<Task>;
  /** In place of `apply`, has the server keep the rate. It starts `backlog()` seconds from now. */
  schedule?: { backlog(): Promise<number>; apply(id: string, delay: number): Promise<Task> };
  /** What became of a single task, from what `apply` returned. */
  describe(task: Task): string;
}
