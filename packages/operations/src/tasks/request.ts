import type { Context } from '../context.ts';
import { checkFollowUps } from '../follow-ups/check.ts';
import { providersIn } from '../follow-ups/nested.ts';
import type { ProviderSet } from '../providers/providers.ts';
import type { NewTask, ReadyTask } from './create.ts';
import { checked, type JsonObject, type RequestHeaders, toTask } from './new-task.ts';

const NO_PROVIDERS: ProviderSet = new Map();

/** A caller's create request, checked with all its follow-ups. */
export function toNewTask(context: Context, request: JsonObject, sent: RequestHeaders): NewTask {
  const given = checked(request);
  if (!(given.provider || given.next)) return toTask(context, request, sent, NO_PROVIDERS, given);
  const next = request.texts.get('next');
  const providers = [...new Set([given.provider ?? [], providersIn(next)].flat())];
  const withProviders = (found: ProviderSet): ReadyTask => {
    const task = toTask(context, request, sent, found, given);
    if (task.spec.nested) checkFollowUps(context, task.spec.nested, found);
    return task;
  };
  return providers.length > 0 ? { providers, with: withProviders } : withProviders(NO_PROVIDERS);
}
