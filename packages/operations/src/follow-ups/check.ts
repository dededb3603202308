// Refuses a follow-up when it is sent for all that it could be refused for when it is made, but for a missing value.
import { excerpt, invalid, nestedRequests, within } from '@holdline/core';
import { answers } from '@holdline/protocol/schemas';
import type { Context } from '../context.ts';
import type { ProviderSet } from '../providers/providers.ts';
import { toNestedTask } from '../tasks/new-task.ts';
import { filled, pathsRead } from './fill.ts';
import type { Fields } from './nested.ts';

const MOST_LEVELS = 10;
const MOST_FOLLOW_UPS = 1000;
const MOST_PATHS = 100;
const TASK_FIELDS = new Set(Object.keys(answers.task.shape));

function checkOne(context: Context, fields: Fields, providers: ProviderSet): void {
  const paths = pathsRead(fields);
  if (paths.length > MOST_PATHS) throw invalid(`It may read at most ${MOST_PATHS} values of the previous task.`);
  const stray = paths.find((path) => !TASK_FIELDS.has(path.split('.')[0] as string));
  if (stray !== undefined) {
    throw invalid(`"${excerpt(stray, 100)}" is not in a task. Begin with one of its fields, as in result.body.id.`);
  }
  toNestedTask(context, filled(fields, new Map(paths.map((path) => [path, '"x"']))), {}, providers);
}

export function checkFollowUps(context: Context, next: string, providers: ProviderSet): void {
  let count = 0;
  const checkLevel = (nested: string | undefined, path: string, level: number): void => {
    for (const [ending, fields] of nestedRequests(nested)) {
      if (level > MOST_LEVELS) throw invalid(`${path} is too deep: next may be nested at most ${MOST_LEVELS} deep.`);
      if (++count > MOST_FOLLOW_UPS) throw invalid(`next may have at most ${MOST_FOLLOW_UPS} follow-ups in all.`);
      within(`${path}.${ending}`, () => checkOne(context, fields, providers));
      checkLevel(fields.get('next'), `${path}.${ending}.next`, level + 1);
    }
  };
  checkLevel(next, 'next', 1);
}
