// What the command and the dashboard both say of schedules and groups.
import type { Group, ScheduleRun } from './wire.generated.ts';

export const SKIPPED_IN_WORDS: Record<NonNullable<ScheduleRun['skipped']>, string> = {
  overlap: 'an earlier run had not ended',
  missed: 'no worker was running',
  queue_full: 'its queue was full',
};

export function unendedIn({ total, completed, failed, timeout, cancelled }: Group): number {
  return total - completed - failed - timeout - cancelled;
}

export function stateOfGroup(group: Group): 'open' | 'closed' | 'ended' {
  if (!group.closed) return 'open';
  return unendedIn(group) > 0 ? 'closed' : 'ended';
}
