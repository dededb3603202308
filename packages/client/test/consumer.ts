// Compiled, never run: package.test.ts checks it against the packed types, as an ES module and as CommonJS.
import { type Holdline, hasEnded, type Task } from '@holdline/client';
import { TestKit } from '@holdline/client/testing';

const kit = new TestKit();
export const client: Holdline = kit.client;
export const requests: Request[] = kit.tasks.map((task) => kit.call(task)).map((call) => new Request(call.url, call));

export function describe(task: Task): string {
  // @ts-expect-error: until the status is known, there may be no result.
  task.result.body;
  switch (task.status) {
    case 'completed':
      return task.result.body + task.completedAt.length;
    case 'failed':
    case 'timeout':
    case 'cancelled':
      return task.error;
    case 'waiting':
    case 'polling':
      return task.waitExpiresAt + task.response.statusCode.toFixed();
    case 'delayed':
      return task.nextAttemptAt;
    case 'pending':
    case 'processing':
      return String(task.error satisfies null);
    default:
      return task satisfies never;
  }
}

export async function verdict(holdline: Holdline): Promise<boolean> {
  // @ts-expect-error: there is no such preset.
  await holdline.tasks.create({ targetUrl: 'https://example.com', preset: 'fax' });
  await holdline.tasks.create({ targetUrl: 'https://example.com', payload: [1], delayUntil: new Date() });
  await holdline.tasks.page({ status: 'failed', since: new Date() });
  const { task } = await holdline.tasks.create<{ verified: boolean }>({ targetUrl: 'https://example.com' });
  const ended = hasEnded(task) ? task : await holdline.tasks.wait<{ verified: boolean }>(task.id);
  return ended.status === 'completed' ? ended.result.verified : ended.error.length === 0;
}
