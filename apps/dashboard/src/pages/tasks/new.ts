import { toNewTask } from '@holdline/operations';
import type { Action, Route } from '../../console/page.ts';
import { paths } from '../../paths.ts';
import { form } from '../../ui/form.ts';
import { card } from '../../ui/parts.ts';
import { asRequest } from '../../ui/typed.ts';
import { assertKnowsPublicUrl, TASK_FIELDS, typedTask } from './request-form.ts';

const create: Action = {
  async run(context, fields, view) {
    assertKnowsPublicUrl(view);
    const request = asRequest(typedTask(fields));
    const idempotencyKey = request.value.idempotencyKey ? undefined : fields.key;
    const creation = await context.creator.create(toNewTask(context, request, { idempotencyKey }));
    if ('created' in creation) return { notice: 'The task is made.', to: paths.task(creation.created.id) };
    return { notice: 'This request had already made the task.', to: paths.task(creation.existing) };
  },
};

export const newTaskRoute: Route = {
  path: '/tasks/new',
  section: 'tasks',
  show: async (view) => ({
    title: 'New task',
    content: card(
      'The call to make',
      form(view, 'create', TASK_FIELDS, {}, 'Make the task') ?? 'This key can only read.',
    ),
    refresh: 'never',
  }),
  actions: { create },
};
