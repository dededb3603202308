import type { Group, GroupClosing } from '@holdline/protocol';
import { type RequestOptions, segment } from '../transport.ts';
import { Resource } from './resource.ts';

type GroupAnswer = { group: Group };

export class Groups extends Resource {
  /** Every group, by name. */
  list(options?: RequestOptions): AsyncGenerator<Group> {
    return this.pages('groups', options);
  }

  async get(name: string, options?: RequestOptions): Promise<Group> {
    return (await this.transport.send<GroupAnswer>('GET', pathOf(name), options)).group;
  }

  /** The group takes no more tasks. Once all of them have ended, `group.ended` goes to `onCompleteUrl`. */
  async close(name: string, closing: GroupClosing = {}, options?: RequestOptions): Promise<Group> {
    const body = this.transport.stringify(closing);
    return (await this.transport.send<GroupAnswer>('POST', `${pathOf(name)}/close`, { ...options, body })).group;
  }
}

function pathOf(name: string): string {
  return `groups/${segment("A group's name", name)}`;
}
