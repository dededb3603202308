// A provider's form. Every save carries all its secrets, as in the API, so that no change can send a stored one elsewhere.
import { invalid } from '@holdline/core';
import { check, toProviderSettings } from '@holdline/operations';
import type { Provider } from '@holdline/protocol';
import { providerName } from '@holdline/protocol/schemas';
import type { Action, Fields, View } from '../../console/page.ts';
import { paths } from '../../paths.ts';
import { type Field, form, optionsOf } from '../../ui/form.ts';
import type { Content } from '../../ui/html.ts';
import { asRequest, requestText, typedJson, typedLines, typedPairs } from '../../ui/typed.ts';

const ofAuth = (type: string, name: string, label: string, more?: Partial<Field>): Field => ({
  name,
  label,
  paths: [`auth.${name}`],
  shownWith: ['type', type],
  ...more,
});
const ofHmac = (name: string, label: string, more?: Partial<Field>): Field => ({
  name,
  label,
  paths: [`events.signature.${name}`],
  shownWith: ['scheme', 'hmac-sha256'],
  ...more,
});
const SCHEMES = ['stripe', 'standard-webhooks', 'hmac-sha256'];
const SECRET_LINES = { type: 'lines', isSecret: true } as const;

const NAME: Field = { name: 'name', label: 'Name', isRequired: true, hint: 'Tasks name it in their provider field.' };
const FIELDS: Field[] = [
  {
    name: 'origins',
    label: 'Origins',
    type: 'lines',
    isRequired: true,
    hint: 'The only places that its credentials go. One on each line, as in https://api.example.com',
  },
  {
    name: 'type',
    label: 'Credentials',
    type: 'select',
    paths: [],
    options: { '': 'None', headers: 'Headers', query: 'Query parameters', oauth2: 'OAuth client credentials' },
  },
  ofAuth('headers', 'headers', 'Headers', {
    ...SECRET_LINES,
    paths: ['auth.headers', 'headers'],
    hint: 'One on each line, as in Authorization: Bearer …',
  }),
  ofAuth('query', 'query', 'Query parameters', {
    ...SECRET_LINES,
    paths: ['auth.query', 'query'],
    hint: 'One on each line, as in api_key=…',
  }),
  ofAuth('oauth2', 'tokenUrl', 'Token URL'),
  ofAuth('oauth2', 'clientId', 'Client id'),
  ofAuth('oauth2', 'clientSecret', 'Client secret', { isSecret: true }),
  ofAuth('oauth2', 'scope', 'Scope'),
  ofAuth('oauth2', 'params', 'More fields of the token request', {
    ...SECRET_LINES,
    paths: ['auth.params', 'params'],
    hint: 'One on each line, as in audience=…',
  }),
  {
    name: 'defaults',
    label: 'Defaults of its tasks',
    type: 'lines',
    hint: 'JSON, as in {"timeout": 10, "retryOn": [429]}',
  },
  {
    name: 'idPath',
    label: 'Where its events have its own id',
    paths: ['events.idPath'],
    hint: 'As in data.object.id. Empty if it sends no events.',
  },
  {
    name: 'scheme',
    label: 'Signature of its events',
    type: 'select',
    paths: [],
    options: { '': 'None', ...optionsOf(SCHEMES) },
  },
  {
    name: 'secret',
    label: 'Signing secret',
    isSecret: true,
    paths: ['events.signature.secret'],
    shownWith: ['scheme', ...SCHEMES],
  },
  ofHmac('header', 'Header of the signature'),
  ofHmac('encoding', 'Its encoding', { type: 'select', options: { '': 'Either', ...optionsOf(['hex', 'base64']) } }),
  ofHmac('prefix', 'Its prefix', { hint: 'As in sha256=' }),
  { name: 'hasTls', label: 'Client certificate', type: 'select', paths: [], options: { '': 'None', yes: 'In PEM' } },
  { name: 'cert', label: 'Certificate', ...SECRET_LINES, paths: ['tls.cert'], shownWith: ['hasTls', 'yes'] },
  { name: 'tlsKey', label: 'Private key', ...SECRET_LINES, paths: ['tls.key'], shownWith: ['hasTls', 'yes'] },
  {
    name: 'ca',
    label: "CA to trust in place of the system's",
    ...SECRET_LINES,
    paths: ['tls.ca'],
    shownWith: ['hasTls', 'yes'],
  },
];

/** Names are kept, and their secret values left to be typed. */
function valuesOf({ origins, auth, tls, events }: Provider, defaults: string): Fields {
  const names = (pairs: object = {}, separator = '='): string =>
    Object.keys(pairs)
      .map((name) => name + separator)
      .join('\n');
  const { secret: _secret, ...signature } = events?.signature ?? { secret: '' };
  return {
    origins: origins.join('\n'),
    type: auth?.type,
    ...(auth?.type === 'headers' && { headers: names(auth.headers, ': ') }),
    ...(auth?.type === 'query' && { query: names(auth.query) }),
    ...(auth?.type === 'oauth2' && {
      tokenUrl: auth.tokenUrl,
      clientId: auth.clientId,
      scope: auth.scope,
      params: names(auth.params),
    }),
    defaults: defaults === '{}' ? '' : defaults,
    idPath: events?.idPath,
    ...signature,
    ...(tls && { hasTls: 'yes', cert: tls.cert, ca: tls.ca }),
  };
}

export function providerForm(view: View, provider?: Provider, defaults = ''): Content {
  if (!provider) return form(view, 'save', [NAME, ...FIELDS], {}, 'Make the provider');
  return form(view, 'save', FIELDS, valuesOf(provider, defaults), 'Save the provider');
}

function authOf({ type, headers, query, tokenUrl, clientId, clientSecret, scope, params }: Fields): object | undefined {
  if (type === 'query') return { type, query: typedPairs('query', query, '=') };
  if (type === 'oauth2')
    return { type, tokenUrl, clientId, clientSecret, scope, params: typedPairs('params', params, '=') };
  const pairs = type && typedPairs('headers', headers, ':');
  const empty = Object.entries(pairs || {}).find(([, value]) => !value);
  if (empty) throw invalid('headers has a name with no value. Type every secret again, or take its line out.');
  return type ? { type, headers: pairs } : undefined;
}

function eventsOf({ idPath, scheme, secret, header, encoding, prefix }: Fields): object | undefined {
  const signature = scheme && { scheme, secret, ...(scheme === 'hmac-sha256' && { header, encoding, prefix }) };
  return idPath || scheme ? { idPath, signature } : undefined;
}

export const save: Action = {
  async run(context, fields, { query }) {
    const name = check(providerName, query.name ?? fields.name, 'name');
    if (!query.name && (await context.providers.find(name)))
      throw invalid('name is taken. Open that provider to change it.');
    const { origins, hasTls, cert, tlsKey: key, ca } = fields;
    const values = {
      origins: typedLines(origins),
      auth: authOf(fields),
      events: eventsOf(fields),
      tls: hasTls && { cert, key, ca },
    };
    const request = asRequest(requestText(values, { defaults: typedJson('defaults', fields.defaults, true) }));
    await context.providers.put(name, toProviderSettings(context, name, request));
    return {
      notice: 'The provider is saved. Tasks that are waiting have its credentials within 5 s.',
      to: paths.provider(name),
    };
  },
};
