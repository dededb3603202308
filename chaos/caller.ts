import { setTimeout as pause } from 'node:timers/promises';
import { onCleanup } from '../test/support/cleanup.ts';
import type { Answer } from '../test/support/http.ts';
import type { Service } from '../test/support/service.ts';

export const RETRY_MS = 250;

/** An application that takes turns among the ingresses, and repeats a request that got a 503 or no answer. */
export class Caller {
  /** Answers that no fault excuses, such as a 500. */
  readonly surprises: string[] = [];
  private turn = 0;
  private closed = false;

  constructor(private readonly ingresses: Service[]) {
    onCleanup(() => {
      this.closed = true;
    });
  }

  async insist(method: string, path: string, body?: unknown): Promise<Answer> {
    while (!this.closed) {
      const ingress = this.ingresses[this.turn++ % this.ingresses.length] as Service;
      const answer = await ingress.api(method, path, body).catch(() => undefined);
      if (answer && answer.status < 500) return answer;
      if (answer && answer.status !== 503) this.surprises.push(`${method} ${path}: ${answer.status} ${answer.text}`);
      await pause(RETRY_MS);
    }
    // The run is over, and nobody is left to take an answer or an error.
    return new Promise(() => {});
  }
}
