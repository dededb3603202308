import type { Provider, ProviderEvent, ProviderRequest } from '@holdline/protocol';
import { type RequestOptions, segment } from '../transport.ts';
import { Resource } from './resource.ts';

type ProviderAnswer = { provider: Provider };

export class Providers extends Resource {
  /** Every provider, by name. */
  list(options?: RequestOptions): AsyncGenerator<Provider> {
    return this.pages('providers', options);
  }

  async get(name: string, options?: RequestOptions): Promise<Provider> {
    return (await this.transport.send<ProviderAnswer>('GET', pathOf(name), options)).provider;
  }

  /** Makes the provider, or replaces all of it but its `eventsUrl`. So it takes all its secrets every time. */
  async set(name: string, provider: ProviderRequest, options?: RequestOptions): Promise<Provider> {
    const body = this.transport.stringify(provider);
    return (await this.transport.send<ProviderAnswer>('PUT', pathOf(name), { ...options, body })).provider;
  }

  /** Refused with `provider_in_use` while a schedule, or a task that has not ended, names it. */
  async delete(name: string, options?: RequestOptions): Promise<void> {
    await this.transport.send('DELETE', pathOf(name), options);
  }

  /** The last 20 that came to its `eventsUrl`, newest first. */
  async events(name: string, options?: RequestOptions): Promise<ProviderEvent[]> {
    return (await this.transport.send<{ events: ProviderEvent[] }>('GET', `${pathOf(name)}/events`, options)).events;
  }
}

function pathOf(name: string): string {
  return `providers/${segment("A provider's name", name)}`;
}
