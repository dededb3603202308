import { check, providerJson, type Provider as StoredProvider } from '@holdline/operations';
import { findField, type Provider, type ProviderEvent } from '@holdline/protocol';
import { providerName } from '@holdline/protocol/schemas';
import type { Action, Page, Route, View } from '../../console/page.ts';
import { paths, pathTo } from '../../paths.ts';
import { confirmButton } from '../../ui/actions.ts';
import { moment, shortened } from '../../ui/format.ts';
import { type Content, html } from '../../ui/html.ts';
import { card, columns, disclosure, facts, link, orRefusal, plainText, readableText } from '../../ui/parts.ts';
import { type Column, table } from '../../ui/table.ts';
import { namedListPage } from '../named-list.ts';
import { providerForm, save } from './form.ts';

const show = (provider: StoredProvider): Provider => JSON.parse(providerJson(provider));
const credentialsOf = ({ auth, tls }: Provider): string =>
  [auth?.type, tls && 'client certificate'].filter(Boolean).join(', ') || 'None';
const eventsOf = ({ events }: Provider): string =>
  events ? `${events.signature?.scheme ?? 'unsigned'}, by ${events.idPath}` : 'None';

const COLUMNS: Column<Provider>[] = [
  { heading: 'Provider', kind: 'name', cell: ({ name }) => link(paths.provider(name), name) },
  { heading: 'Origins', kind: 'name', cell: ({ origins }) => shortened(origins.join(' ')) },
  { heading: 'Credentials', cell: credentialsOf },
  { heading: 'Events', kind: 'name', cell: eventsOf },
  { heading: 'Changed', cell: ({ updatedAt }) => moment(updatedAt) },
];

const EVENT_COLUMNS: Column<ProviderEvent>[] = [
  { heading: 'Received', cell: ({ receivedAt }) => moment(receivedAt) },
  { heading: 'Its id', kind: 'name', cell: ({ id }) => (id ? shortened(id) : 'None at the path') },
  { heading: 'Task', cell: ({ task }) => (task ? link(paths.task(task), task) : 'None yet') },
  {
    heading: 'Body',
    kind: 'name',
    cell: ({ body }) => html`<details><summary>${shortened(body)}</summary>${readableText(body)}</details>`,
  },
];

function providersPage(view: View): Promise<Page> {
  return namedListPage(view, {
    title: 'Providers',
    noun: 'provider',
    hasForm: true,
    columns: COLUMNS,
    ifEmpty: "There are no providers. One keeps an outside service's credentials, so that tasks need not carry them.",
    read: (after) => view.context.providers.list(after).then((page) => [page.providers.map(show), page.nextCursor]),
  });
}

const nameIn = ({ query }: View): string => check(providerName, query.name, "A provider's name");

/** The provider has to be given it, so it is the one secret that the API key can read back. */
function eventsUrlOf({ context, canWrite, knowsPublicUrl }: View, stored: StoredProvider): Content {
  const { eventsUrl }: Provider = JSON.parse(
    providerJson(stored, knowsPublicUrl ? context.publicUrl : '$HOLDLINE_URL'),
  );
  return canWrite && eventsUrl && html`<details><summary>Show it</summary>${plainText(eventsUrl)}</details>`;
}

async function providerPage(view: View): Promise<Page> {
  if (!view.query.name)
    return {
      title: 'New provider',
      content: card('Where it is, and how to sign in', providerForm(view) ?? 'This key can only read.'),
      refresh: 'never',
    };
  const { providers, events } = view.context;
  const stored = await providers.get(nameIn(view));
  const [provider, defaults] = [show(stored), findField(providerJson(stored), 'defaults') as string];
  const settings = facts({
    Origins: provider.origins.map((origin) => html`<div>${link(paths.destination(origin), origin)}</div>`),
    Credentials: credentialsOf(provider),
    Events: eventsOf(provider),
    'URL for its events': eventsUrlOf(view, stored),
    Changed: moment(provider.updatedAt),
  });
  const recent =
    provider.events &&
    (await orRefusal(events.list(stored, true).then((all) => table(all, EVENT_COLUMNS, 'No event has come.'))));
  const editing = providerForm(view, provider, defaults);
  const content = html`
    ${columns(card('Settings', settings), card('Defaults of its tasks', readableText(defaults)))}
    ${editing && disclosure('Change it', html`<p>Secrets are never shown, so type all of them again.</p>${editing}`, view.refused?.action === 'save')}
    ${recent && card('Its last 20 events', recent)}`;
  return { title: provider.name, buttons: confirmButton(view, 'delete', 'Delete'), content };
}

const remove: Action = {
  confirm: async (view) => ({
    title: `Delete the provider ${nameIn(view)}?`,
    content: html`<p>Its credentials are gone for good, and its tasks that have failed can no longer be retried.</p>`,
    button: 'Delete 1 provider',
  }),
  run: ({ providers }, _fields, view) =>
    providers.delete(nameIn(view)).then(() => ({ notice: 'The provider is deleted.', to: pathTo('providers') })),
};

export const providersRoute: Route = { path: '/providers', section: 'providers', show: providersPage };
export const providerRoute: Route = {
  path: '/provider',
  section: 'providers',
  show: providerPage,
  actions: { save, delete: remove },
};
