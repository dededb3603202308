import type { Created, HttpResult, Schedule, ScheduleRequest } from '@holdline/protocol';
import { keyHeader, type RequestOptions, segment } from '../transport.ts';
import { isoTime } from './filter.ts';
import { Resource } from './resource.ts';

export interface ScheduleOptions extends RequestOptions {
  /** `nextRuns` are those after this time, and not after now. */
  from?: string | Date;
}

export interface RunOptions extends RequestOptions {
  /** Without one, a random key covers the SDK's own retries. */
  idempotencyKey?: string;
  /** As for `tasks.create`. */
  wait?: number;
}

type ScheduleAnswer = { schedule: Schedule };

export class Schedules extends Resource {
  /** Every schedule, by name. */
  list({ from, signal }: ScheduleOptions = {}): AsyncGenerator<Schedule> {
    return this.pages('schedules', { signal }, { from: isoTime(from) });
  }

  async get(name: string, { from, signal }: ScheduleOptions = {}): Promise<Schedule> {
    const query = { from: isoTime(from) };
    return (await this.transport.send<ScheduleAnswer>('GET', pathOf(name), { query, signal })).schedule;
  }

  /** Makes the schedule, or replaces all of it but a pause. Setting it again as it is moves nothing. */
  async set(name: string, schedule: ScheduleRequest, options?: RequestOptions): Promise<Schedule> {
    const body = this.transport.stringify(schedule);
    return (await this.transport.send<ScheduleAnswer>('PUT', pathOf(name), { ...options, body })).schedule;
  }

  /** The tasks that it has made go on. */
  async delete(name: string, options?: RequestOptions): Promise<void> {
    await this.transport.send('DELETE', pathOf(name), options);
  }

  async pause(name: string, options?: RequestOptions): Promise<Schedule> {
    return (await this.transport.send<ScheduleAnswer>('POST', `${pathOf(name)}/pause`, options)).schedule;
  }

  /** The instants of the pause are not caught up. */
  async resume(name: string, options?: RequestOptions): Promise<Schedule> {
    return (await this.transport.send<ScheduleAnswer>('POST', `${pathOf(name)}/resume`, options)).schedule;
  }

  /** Makes its task now, even in a pause. */
  async run<Result = HttpResult>(
    name: string,
    { idempotencyKey, wait, signal }: RunOptions = {},
  ): Promise<Created<Result>> {
    return this.transport.send('POST', `${pathOf(name)}/run`, { headers: keyHeader(idempotencyKey), wait, signal });
  }
}

function pathOf(name: string): string {
  return `schedules/${segment("A schedule's name", name)}`;
}
