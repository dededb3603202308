import { check } from '@holdline/operations';
import { LEFT_OUT_REASONS, type LeftOutReason, type Replay } from '@holdline/protocol';
import { replayChange } from '@holdline/protocol/schemas';
import type { Action, Page, Route, View } from '../console/page.ts';
import { paths, pathTo } from '../paths.ts';
import { actionButton } from '../ui/actions.ts';
import { type Field, form } from '../ui/form.ts';
import { clockTime, counted, moment, roughDuration, wholeNumber } from '../ui/format.ts';
import { type Content, type Html, html } from '../ui/html.ts';
import { badge, card, columns, facts, figures, link, linkButton, progress } from '../ui/parts.ts';
import { type Column, countColumn, table } from '../ui/table.ts';

export const RATE_FIELD: Field = {
  name: 'rate',
  label: 'Tasks a second',
  type: 'number',
  isRequired: true,
  hint: 'As many as the target can take.',
};

function isSending({ state, counting, remaining }: Replay): boolean {
  return state === 'running' && (counting || remaining > 0);
}

function subjectOf({ filter: { route, host, queue, group, schedule } }: Replay): string {
  return [route, host, queue, group, schedule].filter(Boolean).join(' ') || 'All routes';
}

function sentOf({ sent, total, counting }: Replay): Html {
  return html`${wholeNumber(sent)} of ${wholeNumber(total)}${counting && '+'} ${progress('Sent', sent, total)}`;
}

export function replayFacts(replay: Replay): Html {
  const { since, until, causes, route: _route, includeUnknown: _unknown, ...rest } = replay.filter;
  const others = Object.entries(rest).filter(([, value]) => value !== undefined);
  const leftOut = Object.entries(replay.leftOut).map(
    ([reason, count]) => html`<div>${counted(count)}: ${LEFT_OUT_REASONS[reason as LeftOutReason]}</div>`,
  );
  return facts({
    Tasks: wholeNumber(replay.total),
    Route: (replay.filter.route as string | undefined) ?? 'All',
    ...Object.fromEntries(
      others.map(([name, value]) => [name, typeof value === 'string' ? value : JSON.stringify(value)]),
    ),
    Causes: (causes as string[] | undefined)?.join(', ') ?? 'What an outage brings: 5xx, 408, 429 and no answer',
    'Failed from': typeof since === 'string' && clockTime(since),
    'Failed up to': typeof until === 'string' && clockTime(until),
    'Left out': leftOut.length > 0 ? leftOut : 'None',
  });
}

export function replayTable(view: View, replays: Replay[]): Html {
  const to = ({ id }: Replay): string => paths.replay(id as string);
  const shown: Column<Replay>[] = [
    { heading: 'Replay of', kind: 'name', cell: (replay) => link(to(replay), subjectOf(replay)) },
    { heading: 'Started', cell: ({ createdAt }) => moment(createdAt) },
    {
      heading: 'State',
      cell: (replay) =>
        html`<div class="buttons">${badge(replay.state)}${isSending(replay) && actionButton(view, 'stop', 'Stop', 'default btn-sm', to(replay))}</div>`,
    },
    { heading: 'Sent', kind: 'number', cell: sentOf },
    countColumn('Completed', ({ completed }) => completed),
    countColumn('Failed', ({ failed }) => failed),
  ];
  return table(replays, shown, html`There is no replay. Start one from the ${link(pathTo('failures'), 'failures')}.`);
}

function outlook({ state, sent, completed, failed, remaining, rate }: Replay): Content {
  if (state === 'stopped') return `It was stopped. The ${counted(remaining)} that were not sent can be replayed later.`;
  if (state === 'done')
    return `It is done. ${failed > 0 ? `${counted(failed)} failed again.` : `All ${counted(completed)} completed.`}`;
  if (remaining === 0) return `All are sent, and ${wholeNumber(sent - completed - failed)} have not ended yet.`;
  return `At ${rate} a second, the rest takes about ${roughDuration((remaining / rate) * 1000)}.`;
}

async function replayPage(view: View): Promise<Page> {
  const replay = await view.context.replays.get(view.params.id as string);
  const { sent, completed, failed, remaining, rate, createdAt, state, filter } = replay;
  const counts = Object.entries({ Sent: sent, Completed: completed, Failed: failed, Remaining: remaining });
  const rateForm = isSending(replay) && form(view, 'rate', [RATE_FIELD], { rate: `${rate}` }, 'Change the rate');
  const content = html`
    ${card('Progress', html`<p>${outlook(replay)}</p>${sentOf(replay)}`, html`<span>Started ${moment(createdAt)}</span>`)}
    ${figures(counts.map(([name, count]) => [name, wholeNumber(count)]))}
    ${columns(card('What it takes', replayFacts(replay)), rateForm && card('Rate', rateForm))}`;
  const buttons = [
    isSending(replay) && actionButton(view, 'stop', 'Stop', 'danger'),
    linkButton(pathTo('failures', { route: filter.route as string | undefined }), 'See the failures'),
  ];
  return { title: 'Replay', heading: html`Replay ${badge(state)}`, buttons, content };
}

const actions: Record<string, Action> = {
  stop: {
    async run({ replays }, _fields, { params }) {
      const { sent, remaining } = await replays.stop(params.id as string);
      return { notice: `The replay is stopped. It sent ${counted(sent)}, and left ${wholeNumber(remaining)}.` };
    },
  },
  rate: {
    async run({ replays }, fields, { params }) {
      const { rate } = await replays.setRate(params.id as string, check(replayChange, { rate: fields.rate }).rate);
      return { notice: `The replay now sends ${rate} a second.` };
    },
  },
};

export const replaysRoute: Route = {
  path: '/replays',
  section: 'replays',
  show: async (view) => ({ title: 'Replays', content: replayTable(view, await view.context.replays.list()) }),
};
export const replayRoute: Route = { path: '/replays/:id', section: 'replays', show: replayPage, actions };
