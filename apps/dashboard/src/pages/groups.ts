import { check, guardUrl } from '@holdline/operations';
import { ENDINGS, type Group, stateOfGroup, unendedIn } from '@holdline/protocol';
import { groupClosing, groupName } from '@holdline/protocol/schemas';
import type { Action, Page, Route, View } from '../console/page.ts';
import { paths, pathTo } from '../paths.ts';
import { type Field, form } from '../ui/form.ts';
import { counted, shortened, wholeNumber } from '../ui/format.ts';
import { type Html, html } from '../ui/html.ts';
import { badge, card, figures, link, linkButton, progress } from '../ui/parts.ts';
import { type Column, countColumn } from '../ui/table.ts';
import { namedListPage } from './named-list.ts';
import { UNENDED } from './tasks/filter.ts';

const FIELDS: Field[] = [
  {
    name: 'onCompleteUrl',
    label: 'Send its ending to',
    isWide: true,
    isSecret: true,
    hint: 'A URL that gets one webhook once all its tasks have ended. It may be left empty.',
  },
];

function endedOf(group: Group): Html {
  const ended = group.total - unendedIn(group);
  return html`${wholeNumber(ended)} of ${wholeNumber(group.total)} ${progress('Ended', ended, group.total)}`;
}

const COLUMNS: Column<Group>[] = [
  { heading: 'Group', kind: 'name', cell: ({ name }) => link(paths.group(name), name) },
  { heading: 'State', cell: (group) => badge(stateOfGroup(group)) },
  { heading: 'Ended', kind: 'number', cell: endedOf },
  countColumn('Completed', ({ completed }) => completed),
  countColumn('Failed', ({ failed, timeout }) => failed + timeout),
  countColumn('Cancelled', ({ cancelled }) => cancelled),
];

function groupsPage(view: View): Promise<Page> {
  return namedListPage(view, {
    title: 'Groups',
    noun: 'group',
    columns: COLUMNS,
    ifEmpty: html`There are no groups. A task joins one with its <code>group</code> field.`,
    read: (after) => view.context.groups.list(after).then((page) => [page.groups, page.nextCursor]),
  });
}

const nameIn = ({ query }: View): string => check(groupName, query.name, "A group's name");

async function groupPage(view: View): Promise<Page> {
  const group = await view.context.groups.get(nameIn(view));
  const { name, total, closed } = group;
  const tasksOf = (status?: string): string => pathTo('tasks', { group: name, status });
  const closing =
    !closed &&
    form(view, 'close', FIELDS, {}, html`<button class="btn btn-danger">Close it at ${counted(total)}</button>`);
  const content = html`
    ${card('Ended', endedOf(group))}
    ${figures([
      ['Not ended', wholeNumber(unendedIn(group)), tasksOf(UNENDED.join())],
      ...ENDINGS.map((ending): [string, string, string] => [
        ending[0]?.toUpperCase() + ending.slice(1),
        wholeNumber(group[ending]),
        tasksOf(ending),
      ]),
    ])}
    ${closing && card('Close the group', html`<p>It then takes no more tasks, and cannot be opened again.</p>${closing}`)}`;
  const buttons = [
    linkButton(tasksOf(), 'All its tasks'),
    linkButton(pathTo('failures', { group: name }), 'Its failures'),
  ];
  return { title: shortened(name), heading: html`${name} ${badge(stateOfGroup(group))}`, buttons, content };
}

const close: Action = {
  async run(context, fields, view) {
    const { onCompleteUrl } = check(groupClosing, { onCompleteUrl: fields.onCompleteUrl });
    guardUrl(context, 'onCompleteUrl', onCompleteUrl);
    const group = await context.groups.close(nameIn(view), onCompleteUrl);
    return { notice: `The group is closed, with ${counted(unendedIn(group))} still to end.` };
  },
};

export const groupsRoute: Route = { path: '/groups', section: 'groups', show: groupsPage };
export const groupRoute: Route = { path: '/group', section: 'groups', show: groupPage, actions: { close } };
