import type { RequestOptions, Transport } from '../transport.ts';

export abstract class Resource {
  constructor(protected readonly transport: Transport) {}

  /** Every item of a list that comes a page at a time, under the name of its path. */
  protected async *pages<Item>(path: string, options?: RequestOptions, query = {}): AsyncGenerator<Item> {
    let cursor: string | undefined;
    do {
      const page = await this.transport.send<Record<string, unknown>>('GET', path, {
        ...options,
        query: { ...query, cursor },
      });
      yield* page[path] as Item[];
      cursor = (page.nextCursor as string | null) ?? undefined;
    } while (cursor);
  }
}
