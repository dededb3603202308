// The part of a run that Holdline makes by itself: follow-ups, the runs of schedules, and the endings of groups.
import { ENDINGS, type Task } from '@holdline/protocol';
import { times, until } from '../test/support/wait.ts';
import { MANY_RETRIES } from './kinds.ts';
import type { Load } from './load.ts';

export type SequenceFinding =
  | 'follow-up missing or doubled'
  | 'follow-up filled wrongly'
  | 'replaced wrongly'
  | 'run missing or doubled'
  | 'group miscounted'
  | 'group not announced once';

const SCHEDULES = 6;

/** Half of them make their tasks in a queue, which on a Cluster is mostly on another shard. */
export async function startSchedules({ caller, provider, schedules }: Load): Promise<void> {
  schedules.push(...times(SCHEDULES, (index) => `tick-${index}`));
  for (const [index, name] of schedules.entries()) {
    const task = { targetUrl: `${provider.api.origin}/run`, queue: index % 2 ? `of-${name}` : null, retryOn: [429] };
    const schedule = { cron: '* * * * * *', overlap: 'allow', catchUp: 'all', task: { ...task, ...MANY_RETRIES } };
    await caller.insist('PUT', `/v1/schedules/${name}`, schedule);
  }
}

export async function endSchedules({ caller, schedules }: Load): Promise<void> {
  for (const path of schedules.map((name) => `/v1/schedules/${name}`)) {
    await until('a run', async () => (await caller.insist('GET', path)).json.schedule.lastRuns[0]);
    await caller.insist('DELETE', path);
  }
}

function idsOf(tasks: Task[]): string[] {
  return tasks.map(({ id }) => id);
}

function unevenRuns(runs: Task[]): string[] {
  const instants = runs.map(({ schedule }) => Date.parse(schedule?.at as string)).sort((a, b) => a - b);
  const uneven = instants.filter((at, index) => index > 0 && at - (instants[index - 1] as number) !== 1000);
  return uneven.map((at) => `${runs[0]?.schedule?.name} ${new Date(at).toISOString()}`);
}

export function sequenceFindings(
  { provider, groups, schedules }: Load,
  stored: Map<string, Task>,
): Record<SequenceFinding, string[]> {
  const tasks = [...stored.values()];
  const followUps = Map.groupBy(tasks, ({ previousTask }) => previousTask);
  const members = Map.groupBy(tasks, ({ group }) => group);
  const runs = Map.groupBy(tasks, ({ schedule }) => schedule?.name);

  const isFollowedWrongly = ({ id, status, next, nextTask }: Task): boolean => {
    const made = idsOf(followUps.get(id) ?? []).join();
    return made !== (nextTask ?? '') || Boolean(made) !== Object.hasOwn(next ?? {}, status);
  };
  const isFilledWrongly = ({ previousTask, payload, status }: Task): boolean =>
    previousTask !== null && (status !== 'completed' || (payload as { of: string }).of !== previousTask);
  const isReplacedWrongly = ({ status, replaceKey, replacedBy, attempts }: Task): boolean =>
    replaceKey !== null &&
    status === 'cancelled' &&
    (attempts.length > 0 || stored.get(replacedBy ?? '')?.replaceKey !== replaceKey);
  const isMiscounted = (name: string): boolean => {
    const own = members.get(name) ?? [];
    return [...(provider.groupEndings.get(name)?.values() ?? [])].some(
      (group) =>
        group.total !== own.length ||
        ENDINGS.some((ending) => group[ending] !== own.filter(({ status }) => status === ending).length),
    );
  };
  return {
    'follow-up missing or doubled': idsOf(tasks.filter(isFollowedWrongly)),
    'follow-up filled wrongly': idsOf(tasks.filter(isFilledWrongly)),
    'replaced wrongly': idsOf(tasks.filter(isReplacedWrongly)),
    'run missing or doubled': schedules.flatMap((name) =>
      runs.has(name) ? unevenRuns(runs.get(name) as Task[]) : name,
    ),
    'group miscounted': [...groups].filter(isMiscounted),
    'group not announced once': [...groups].filter((name) => provider.groupEndings.get(name)?.size !== 1),
  };
}
