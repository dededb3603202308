// A schedule is a message that is kept, and that is owed again at each of its instants.
import { z } from 'zod';
import * as state from '../state.ts';
import { id, none, operation, text } from './fields.ts';

export const SCHEDULE_OPERATIONS = {
  /** Makes a schedule, or replaces its settings and its task. Gives its state. */
  putSchedule: operation(
    { id, name: z.string(), settings: state.scheduleSettings, spec: text, providers: z.array(z.string()) },
    z.strictObject({ refused: z.enum(['no_provider', 'store_full']).optional() }),
  ),
  /** Instants that pass during a pause are not caught up. */
  pauseSchedule: operation({ id, isPaused: z.boolean() }, none),
  /** Adds a run that was made on request. */
  addRun: operation({ id, task: id, at: z.number() }, none),
  deleteSchedule: operation({ id }, none),
  /** Names in order. */
  listSchedules: operation({ after: z.string(), count: z.number() }, z.strictObject({ names: z.array(z.string()) })),
};
