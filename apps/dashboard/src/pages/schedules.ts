import { check, type ScheduleState, showSchedule, type TaskSummary } from '@holdline/operations';
import { type Schedule, type ScheduleRun, SKIPPED_IN_WORDS } from '@holdline/protocol';
import { scheduleName } from '@holdline/protocol/schemas';
import type { Action, Page, Route, View } from '../console/page.ts';
import { paths, pathTo } from '../paths.ts';
import { actionButton, confirmButton } from '../ui/actions.ts';
import { clockTime, moment, shortened } from '../ui/format.ts';
import { type Content, html } from '../ui/html.ts';
import { badge, card, columns, disclosure, facts, link, orRefusal, readableText, remark } from '../ui/parts.ts';
import { type Column, table } from '../ui/table.ts';
import { namedListPage } from './named-list.ts';
import { newScheduleForm, save, scheduleForm, shownTaskOf } from './schedule-form.ts';

type Shown = Omit<Schedule, 'task'>;

const show = ({ state }: TaskSummary): Shown => showSchedule(state.schedule as ScheduleState);
const stateOf = ({ paused }: Shown): Content => badge(paused ? 'paused' : 'active');

const COLUMNS: Column<Shown>[] = [
  { heading: 'Schedule', kind: 'name', cell: ({ name }) => link(paths.schedule(name), name) },
  { heading: 'When', cell: ({ description, timezone }) => [shortened(description), remark(timezone)] },
  { heading: 'State', cell: stateOf },
  { heading: 'Next run', cell: ({ paused, nextRuns: [at], timezone }) => !paused && at && moment(at, timezone) },
  {
    heading: 'Last run',
    cell: ({ lastRuns: [run], timezone }) => run && [moment(run.at, timezone), run.skipped && badge('skipped')],
  },
];

function schedulesPage(view: View): Promise<Page> {
  return namedListPage(view, {
    title: 'Schedules',
    noun: 'schedule',
    hasForm: true,
    columns: COLUMNS,
    ifEmpty: 'There are no schedules. One makes a task at each instant of a cron.',
    read: (after) => view.context.schedules.list(after).then((page) => [page.schedules.map(show), page.nextCursor]),
  });
}

const nameIn = ({ query }: View): string => check(scheduleName, query.name, "A schedule's name");

async function lastRuns({ context }: View, { lastRuns: runs, timezone }: Shown): Promise<Content> {
  const tasks = await context.tasks.summaries(runs.flatMap(({ task }) => task ?? []));
  const outcomeOf = ({ task, skipped, until }: ScheduleRun): Content => {
    if (skipped)
      return [
        badge('skipped'),
        remark(html`${until && html`With all up to ${clockTime(until, timezone)}: `}${SKIPPED_IN_WORDS[skipped]}`),
      ];
    const found = tasks.find(({ id }) => id === task);
    return found ? html`${badge(found.state.status)} ${link(paths.task(found.id), 'Open')}` : 'No longer kept';
  };
  const shown: Column<ScheduleRun>[] = [
    { heading: 'For', cell: ({ at }) => moment(at, timezone) },
    { heading: 'Task', kind: 'name', cell: outcomeOf },
  ];
  return table(runs, shown, 'It has not run yet.');
}

async function schedulePage(view: View): Promise<Page> {
  if (!view.query.name)
    return {
      title: 'New schedule',
      content: card('When, and what', newScheduleForm(view) ?? 'This key can only read.'),
      refresh: 'never',
    };
  const stored = await view.context.schedules.get(nameIn(view));
  const [schedule, task] = [show(stored), shownTaskOf(stored)];
  const { name, cron, description, timezone, overlap, catchUp, jitter, paused, nextRuns } = schedule;
  const settings = facts({
    When: description,
    Cron: html`<code>${cron}</code>`,
    'Time zone': timezone,
    Overlap: overlap,
    'Catch up': catchUp,
    Jitter: jitter > 0 && `${jitter} s`,
  });
  const editing = scheduleForm(view, schedule, task);
  const content = html`
    ${columns(
      [
        card('Settings', settings),
        card(
          paused ? 'Next runs, if it is resumed' : 'Next runs',
          nextRuns.map((at) => html`<div>${moment(at, timezone)}</div>`),
        ),
      ],
      [
        card(
          'Last runs',
          await orRefusal(lastRuns(view, schedule)),
          link(pathTo('tasks', { schedule: name }), 'All its tasks'),
        ),
        card('The task of each run', readableText(task)),
      ],
    )}
    ${editing && disclosure('Change it', editing, view.refused?.action === 'save')}`;
  const buttons = [
    actionButton(view, 'run', 'Run it now'),
    paused ? actionButton(view, 'resume', 'Resume', 'primary') : actionButton(view, 'pause', 'Pause'),
    confirmButton(view, 'delete', 'Delete'),
  ];
  return { title: shortened(name), heading: html`${name} ${stateOf(schedule)}`, buttons, content };
}

const setPaused = (isPaused: boolean, notice: string): Action => ({
  run: ({ schedules }, _fields, view) => schedules.setPaused(nameIn(view), isPaused).then(() => ({ notice })),
});

const actions: Record<string, Action> = {
  save,
  pause: setPaused(true, 'The schedule is paused. The tasks that it has made go on.'),
  resume: setPaused(false, 'The schedule is resumed. The runs of the pause are not caught up.'),
  run: {
    async run(context, { key }, view) {
      const creation = await context.schedules.run(context, nameIn(view), key);
      const id = 'created' in creation ? creation.created.id : creation.existing;
      return { notice: 'A run is made.', link: { text: 'Open its task', to: paths.task(id) } };
    },
  },
  delete: {
    confirm: async (view) => ({
      title: `Delete the schedule ${shortened(nameIn(view))}?`,
      content: html`<p>It makes no more runs, and its credentials are gone for good. The tasks that it has made go on.</p>`,
      button: 'Delete 1 schedule',
    }),
    run: ({ schedules }, _fields, view) =>
      schedules.delete(nameIn(view)).then(() => ({ notice: 'The schedule is deleted.', to: pathTo('schedules') })),
  },
};

export const schedulesRoute: Route = { path: '/schedules', section: 'schedules', show: schedulesPage };
export const scheduleRoute: Route = { path: '/schedule', section: 'schedules', show: schedulePage, actions };
