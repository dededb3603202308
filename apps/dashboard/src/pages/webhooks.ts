import type { Page, Route, View } from '../console/page.ts';
import { paths, pathTo } from '../paths.ts';
import { confirmButton } from '../ui/actions.ts';
import { moment } from '../ui/format.ts';
import { type Content, html } from '../ui/html.ts';
import { card, link, linkButton, remark } from '../ui/parts.ts';
import { type Column, countColumn, pagedTable } from '../ui/table.ts';
import { type Receiver, readReceivers } from './readings.ts';

const COLUMNS: Column<Receiver>[] = [
  {
    heading: 'Receiver',
    kind: 'name',
    cell: ({ route, error }) => [link(paths.destination(route), route), remark(error)],
  },
  countColumn('Being tried', ({ retrying }) => retrying),
  countColumn('Given up', ({ givenUp }) => givenUp),
  { heading: 'Since', cell: ({ since }) => moment(since) },
];

async function webhooksPage(view: View): Promise<Page> {
  const { value, isPartial } = await readReceivers(view);
  const { receivers, isAll } = value;
  const [failed, pending] = [pathTo('tasks', { webhook: 'failed' }), pathTo('tasks', { webhook: 'pending' })];
  const part = (title: string, text: string, buttons: Content[]): Content =>
    card(title, html`<p>${text}</p><div class="buttons">${buttons}</div>`);
  const content = [
    remark(
      `The webhooks of tasks that have not been delivered.${isAll ? '' : ' The counts are of the newest few hundred.'}`,
    ),
    pagedTable(
      view,
      receivers,
      COLUMNS,
      isPartial ? 'Reading…' : 'Every webhook has been delivered, or is on its way.',
    ),
    receivers.some(({ givenUp }) => givenUp > 0) &&
      part('Given up', 'Their receiver refused them for good, their three days ran out, or someone gave them up.', [
        confirmButton(view, 'notify', 'Send them again', failed),
        linkButton(failed, 'List their tasks'),
      ]),
    receivers.some(({ retrying }) => retrying > 0) &&
      part(
        'Being tried',
        'Holdline keeps trying for three days. A receiver that was down gets its backlog within a minute of being back.',
        [
          confirmButton(view, 'notify', 'Try them now', pending),
          confirmButton(view, 'deleteWebhook', 'Give them up', pending),
          linkButton(pending, 'List their tasks'),
        ],
      ),
  ];
  return { title: 'Webhooks', content, refresh: isPartial ? 'soon' : undefined };
}

export const webhooksRoute: Route = { path: '/webhooks', section: 'webhooks', show: webhooksPage };
