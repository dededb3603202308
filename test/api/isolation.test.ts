import { expect, test } from '@jest/globals';
import { hang, reply, target } from '../support/target.ts';
import { times } from '../support/wait.ts';
import { wordFor } from '../support/words.ts';
import { sharedService } from './shared-service.ts';

const ROUTE_LIMIT = 4;
const ORIGIN_LIMIT = 50;
const app = sharedService({
  HOLDLINE_ROUTE_CONCURRENCY: `${ROUTE_LIMIT}`,
  HOLDLINE_WORKER_CONCURRENCY: `${2 * ORIGIN_LIMIT}`,
});
const fill = (count, make) =>
  app.api('POST', '/v1/tasks/batch', { tasks: times(count, (index) => ({ timeout: 600, ...make(index) })) });

async function expectOthersToRun(url) {
  const hook = await target();
  await app.create({ targetUrl: url ?? (await target()).url, onCompleteUrl: hook.url });
  expect((await hook.called())[0].json.event).toBe('task.completed');
}

test('a hanging route holds its share and no more, and its neighbour on the same host runs', async () => {
  const host = await target((response, { path }) => (path === '/quick' ? reply() : hang)(response));
  await fill(500, (index) => ({
    targetUrl: `${host.origin}/convert/${index}`,
    queue: index % 2 ? `queue-${index}` : undefined,
  }));
  await host.called(ROUTE_LIMIT);
  await expectOthersToRun(`${host.origin}/quick`);
  expect(host.calls).toHaveLength(ROUTE_LIMIT + 1);
});

test('tasks held back on a route go by priority, then by age', async () => {
  const work = await target(hang);
  const priorities = [5, 5, 5, 5, 1, 9, 5, 9];
  await fill(priorities.length, (index) => ({ targetUrl: work.url, priority: priorities[index], payload: index }));
  for (let index = 0; index < 4; index++) (await work.called(ROUTE_LIMIT + index))[index].response.end();
  expect((await work.called(8)).slice(ROUTE_LIMIT).map(({ json }) => json)).toEqual([5, 7, 6, 4]);
});

test('a host whose paths are all different words gets half of the slots', async () => {
  const host = await target(hang);
  await fill(500, (index) => ({ targetUrl: `${host.origin}/${wordFor(index)}` }));
  await host.called(ORIGIN_LIMIT);
  await expectOthersToRun();
  expect(host.calls).toHaveLength(ORIGIN_LIMIT);
});

test('a hanging webhook receiver holds up neither calls nor other receivers', async () => {
  const [work, hook] = [await target(), await target(hang)];
  await fill(500, () => ({ targetUrl: work.url, onCompleteUrl: hook.url }));
  await work.called(500);
  await expectOthersToRun();
  expect(hook.calls).toHaveLength(ROUTE_LIMIT);
});
