// From the request that sets a provider to its settings: the rules that its schema cannot hold.
import { invalid, REDACTED, within } from '@holdline/core';
import { splitObject } from '@holdline/protocol';
import { NOT_DEFAULTS, providerRequest } from '@holdline/protocol/schemas';
import { check } from '../check.ts';
import type { Context } from '../context.ts';
import { guardUrl, type JsonObject, toProvidersTask } from '../tasks/new-task.ts';
import { Provider, secureContextOf } from './provider.ts';
import type { ProviderSettings } from './providers.ts';

/** What a task would be refused for, the provider is refused for. */
function checkDefaults(context: Context, name: string, settings: ProviderSettings): void {
  const provider = new Provider(name, { ...settings, eventsSecret: '', createdAt: 0, updatedAt: 0 });
  const request = { value: { targetUrl: settings.origins[0] }, texts: new Map() };
  within('defaults', () => toProvidersTask(context, request, {}, provider));
}

export function toProviderSettings(context: Context, name: string, { value, texts }: JsonObject): ProviderSettings {
  const own = NOT_DEFAULTS.find((field) => Object(value.defaults)[field]);
  if (own) throw invalid(`defaults cannot have ${own}, which each task sets. Credentials go in auth.`);
  const { defaults, ...given } = check(providerRequest, value);
  const written = defaults && Object.keys(defaults).length > 0 ? [...splitObject(texts.get('defaults') as string)] : [];
  const settings = { ...given, defaults: written.filter(([field]) => Object.hasOwn(defaults ?? {}, field)) };

  const redacted = Object.entries(settings).find(([, each]) => JSON.stringify(each)?.includes(REDACTED));
  if (redacted) throw invalid(`${redacted[0]} has ${REDACTED} in place of a secret. Send all secrets every time.`);
  for (const origin of given.origins) guardUrl(context, 'origins', origin);
  if (given.auth?.type === 'oauth2') guardUrl(context, 'auth.tokenUrl', given.auth.tokenUrl);
  if (given.tls) secureContextOf(given.tls);
  checkDefaults(context, name, settings);
  return settings;
}
