// Which failed tasks a replay takes. Pure: docs/outages.md has the same rules as a table.
import type { TaskState } from '@holdline/engine';
import { CAUSES, type Cause, causeOf, type LeftOutReason } from '@holdline/protocol';
import type { ReplayFields } from '@holdline/protocol/schemas';
import { barToRetry } from '../tasks/retry.ts';

/** A replay's request as it is stored, which is with the names of its headers and not their values. */
export interface Selection extends Omit<ReplayFields, 'headers' | 'rate' | 'dryRun'> {
  headerNames?: string[];
}

const CURED_BY_HEADERS = ['HTTP 401', 'HTTP 403'];
const REASONS = new Map<Cause, LeftOutReason>([
  [CAUSES.reported, 'reported'],
  [CAUSES.expired, 'expired'],
  [CAUSES.unstarted, 'expired'],
  [CAUSES.unusable, 'answered'],
]);

function takesCause({ causes, headerNames }: Selection, cause: Cause): boolean {
  if (causes) return causes.includes(cause.name) || causes.includes(cause.name.replace(/\d\d$/, 'xx'));
  // Cancelled tasks are found only if `status` asks for them.
  return cause.transient || cause === CAUSES.cancelled || Boolean(headerNames && CURED_BY_HEADERS.includes(cause.name));
}

/** For a task that has not been retried. Undefined if the replay takes it. */
export function reasonToLeaveOut(selection: Selection, state: TaskState): LeftOutReason | undefined {
  const bar = barToRetry(state);
  if (bar) return bar;
  const cause = causeOf(state);
  if (!takesCause(selection, cause)) return REASONS.get(cause) ?? (selection.causes ? 'otherCause' : 'declined');
  return state.unanswered && !selection.includeUnknown ? 'outcomeUnknown' : undefined;
}
