import type { ServerResponse } from 'node:http';
import { closeIfStalled, invalid, JSON_TYPE, sendJson, withField } from '@holdline/core';
import { signalAddress, type TaskRecord, taskJson } from '@holdline/operations';

/** A list up to this length is sent in one piece. */
const SHORT_LIST = 256 * 1024;

/** The only answer that has the task's token. */
export function createdJson(task: TaskRecord): string {
  const address = signalAddress(task);
  return `{"task":${taskJson(task)}${address ? `,${JSON.stringify(address).slice(1)}` : '}'}`;
}

export function repeatedJson(task: TaskRecord): string {
  return withField(createdJson(task), 'repeated', 'true');
}

export function sendTask(response: ServerResponse, task: TaskRecord): void {
  sendJson(response, 200, `{"task":${taskJson(task)}}`);
}

/**
 * An answer with a JSON list between two texts. It is sent as it is read, so large tasks are never all in memory. It starts
 * only with its first items, so that a failure before then can still be a 503.
 */
export class ListAnswer {
  private unsent: string;
  private separator = '';

  constructor(
    private readonly response: ServerResponse,
    opening: string,
  ) {
    this.unsent = `${opening}[`;
  }

  /** Resolves when the items have left the process, unless they are the last and short. Rejects if the client has gone. */
  async add(items: string[], isLast: boolean): Promise<void> {
    if (items.length === 0) return;
    const { response } = this;
    const text = this.unsent + this.separator + items.join(',');
    this.separator = ',';
    this.unsent = isLast && text.length <= SHORT_LIST ? text : '';
    if (this.unsent) return;
    closeIfStalled(response);
    if (!response.headersSent) response.writeHead(200, { 'content-type': JSON_TYPE });
    if (!(await write(response, text))) throw invalid('The client has left.');
  }

  end(closing: string): void {
    const text = `${this.unsent}]${closing}`;
    if (this.response.headersSent) this.response.end(text);
    else sendJson(this.response, 200, text);
  }
}

/** Resolves when the text has left the process, with false if the client has gone. */
function write(response: ServerResponse, text: string): Promise<boolean> {
  return new Promise((resolve) => {
    const onClose = (): void => resolve(false);
    response.once('close', onClose).write(text, (error) => {
      response.off('close', onClose);
      resolve(!error);
    });
  });
}
