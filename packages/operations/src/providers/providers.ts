import { randomBytes } from 'node:crypto';
import { Refusal, sameSecret } from '@holdline/core';
import type { Engine, Secret, Secrets } from '@holdline/engine';
import { providerName } from '@holdline/protocol/schemas';
import { Provider, type ProviderRecord } from './provider.ts';

export type ProviderSettings = Omit<ProviderRecord, 'eventsSecret' | 'createdAt' | 'updatedAt'>;

/** Those that exist of the providers that a request names. */
export type ProviderSet = ReadonlyMap<string, Provider>;

const MOST_PROVIDERS = 10_000;
const MOST_REMEMBERED = 1000;
const PAGE_SIZE = 100;

/** As in the engine's lua/ops/putProvider.lua. */
function secretName(name: string): string {
  return `provider ${name}`;
}

/** For a task that names it. */
export function unknownProvider(name: string): Refusal {
  return new Refusal(400, 'unknown_provider', `No provider is named ${name}. Set it first: PUT /v1/providers/${name}.`);
}

export class Providers {
  /** So that a provider that has not changed keeps its certificate's context. */
  private readonly prepared = new Map<string, { stored?: string; provider: Provider }>();

  constructor(
    private readonly engine: Engine,
    private readonly secrets: Secrets,
  ) {}

  /** As it was at most a few seconds ago. */
  async find(name: string): Promise<Provider | undefined> {
    return this.prepare(name, await this.secrets.read(secretName(name)));
  }

  async findAll(names: string[]): Promise<ProviderSet> {
    const found = await Promise.all(names.map((name) => this.find(name)));
    return new Map(found.filter((provider) => provider !== undefined).map((provider) => [provider.name, provider]));
  }

  async get(name: string): Promise<Provider> {
    const provider = this.prepare(name, await this.secrets.readFresh(secretName(name)));
    if (!provider) throw new Refusal(404, 'not_found', 'No provider has this name. GET /v1/providers lists them.');
    return provider;
  }

  /** The provider whose eventsUrl ends in this token. */
  async ofEventsToken(token: string): Promise<Provider> {
    const dot = token.lastIndexOf('.');
    const { data: name } = providerName.safeParse(token.slice(0, dot));
    const provider = name ? await this.find(name) : undefined;
    if (provider?.record.events && sameSecret(token.slice(dot + 1), provider.record.eventsSecret)) return provider;
    throw new Refusal(404, 'not_found', 'No provider takes events at this URL. Check that the whole URL was copied.');
  }

  async list(after = ''): Promise<{ providers: Provider[]; nextCursor: string | null }> {
    const { names } = (await this.engine.shards.first.run('listProviders', { after, count: PAGE_SIZE + 1 })).result;
    const found = await Promise.all(names.slice(0, PAGE_SIZE).map((name) => this.find(name)));
    return {
      providers: found.filter((provider) => provider !== undefined),
      nextCursor: names.length > PAGE_SIZE ? (names[PAGE_SIZE - 1] as string) : null,
    };
  }

  /** Replaces all but its eventsUrl and its time of creation. */
  async put(name: string, settings: ProviderSettings): Promise<Provider> {
    const old = await this.secrets.readFresh<ProviderRecord>(secretName(name));
    const updatedAt = Math.round(old.now());
    const { eventsSecret = randomBytes(16).toString('hex'), createdAt = updatedAt } = old.value ?? {};
    const record = { ...settings, eventsSecret, createdAt, updatedAt };
    if (!old.value) await this.setClosed(name, false);
    const stored = this.secrets.encrypt(secretName(name), record);
    const args = { provider: name, expected: old.stored, stored, most: MOST_PROVIDERS };
    const { refused } = (await this.engine.shards.first.run('putProvider', args)).result;
    this.secrets.forget();
    if (refused === 'changed') return this.put(name, settings);
    if (refused)
      throw new Refusal(409, 'too_many_providers', `There are ${MOST_PROVIDERS} providers. Delete one first.`);
    return new Provider(name, record);
  }

  /** Each shard stops taking its tasks in the step that finds it has none, so no task can slip in. Safe to repeat. */
  async delete(name: string): Promise<void> {
    const count = (await this.setClosed(name, false)) || (await this.setClosed(name, true));
    if (count > 0) {
      await this.setClosed(name, false);
      const users =
        count === 1
          ? 'A schedule or a task that has not ended names'
          : `${count} schedules or tasks that have not ended name`;
      const remedy = 'Let the tasks end or cancel them, and change or delete the schedules.';
      throw new Refusal(409, 'provider_in_use', `${users} this provider. ${remedy}`);
    }
    await this.engine.shards.runOnAll('deleteProvider', { provider: name });
    this.secrets.forget();
  }

  /** Answers how many unended tasks and schedules name the provider. */
  private async setClosed(provider: string, isClosed: boolean): Promise<number> {
    const results = await this.engine.shards.runOnAll('closeProvider', { provider, isClosed });
    return results.reduce((sum, { tasks }) => sum + tasks, 0);
  }

  private prepare(name: string, { stored, value }: Secret<ProviderRecord>): Provider | undefined {
    if (!value) return undefined;
    if (this.prepared.get(name)?.stored !== stored) {
      if (this.prepared.size >= MOST_REMEMBERED) this.prepared.clear();
      this.prepared.set(name, { stored, provider: new Provider(name, value) });
    }
    return this.prepared.get(name)?.provider;
  }
}
