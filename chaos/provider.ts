import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Group, GroupEvent, WebhookEvent } from '@holdline/protocol';
import { type Entry, endingOf } from './entry.ts';
import { type Answer, Site } from './site.ts';

function send(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

/** The target, the provider that is polled and the webhook receiver. Each path ends in the task's number. */
export class Provider {
  readonly api = new Site((request, body) => this.takeCallOrPoll(request, body));
  readonly receiver = new Site((request, body) => this.takeWebhook(request, body));
  /** Tasks whose webhook has come. */
  announced = 0;
  /** Calls that did not carry their task's payload. */
  readonly garbled: Entry[] = [];
  /** For each group, what each webhook-id told of it. */
  readonly groupEndings = new Map<string, Map<unknown, Group>>();
  private arrivals = 0;

  constructor(private readonly entries: Entry[]) {}

  async start(): Promise<void> {
    await Promise.all([this.api.start(), this.receiver.start()]);
  }

  private takeCallOrPoll({ url = '', headers }: IncomingMessage, body: string): Answer {
    // A follow-up or a run, which the ledger judges by what Holdline says of it.
    if (url === '/after' || url === '/run') return (response) => send(response, 200, {});
    const entry = this.entryAt(url);
    if (!url.startsWith('/call/'))
      return (response) => send(response, 200, { state: ++entry.polls > 1 ? 'done' : 'running' });
    const { number, kind } = entry;
    const attempt = Number(headers['holdline-attempt']);
    entry.noteCall(attempt, this.arrivals++);
    if (body !== JSON.stringify(entry.payload)) this.garbled.push(entry);
    return (response) => {
      const answer = kind.answer?.(attempt) ?? {};
      if (answer === 'never') return;
      const reply = (): void =>
        send(response, answer.status ?? 200, { number, attempt, padding: entry.padding('answer') });
      if (answer.afterMs) setTimeout(reply, answer.afterMs);
      else reply();
    };
  }

  /** A webhook counts only if it is answered. */
  private takeWebhook({ url = '', headers }: IncomingMessage, body: string): Answer {
    return (response) => {
      const message: WebhookEvent | GroupEvent = JSON.parse(body);
      if ('group' in message) {
        this.groupEndings.getOrInsert(message.group.name, new Map()).set(headers['webhook-id'], message.group);
      } else if (this.entryAt(url).webhooks.push(endingOf(message.task)) === 1) this.announced++;
      send(response, 200, {});
    };
  }

  private entryAt(url: string): Entry {
    return this.entries[Number(url.split('/').at(-1))] as Entry;
  }
}
