import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { cleanUp } from '../../../../test/support/cleanup.ts';
import { hang, reply, target } from '../../../../test/support/target.ts';
import { times, until } from '../../../../test/support/wait.ts';
import { type Rig, startRig } from './cli.ts';

let rig: Rig;

beforeAll(async () => {
  rig = await startRig();
});
afterAll(cleanUp);

const report = async (command) => JSON.parse((await rig.cli(`tasks ${command} --json`)).stdout);
const keysOf = (calls) => calls.map((call) => call.headers['idempotency-key']).sort();
const ended = (ids) => Promise.all(ids.map((id) => rig.holdline.tasks.wait(id)));

/** A provider on which `count` tasks have failed, and which then goes on with `later`. */
async function outage(count, { during = reply(503), later = reply(200), ...fields } = {}) {
  const provider = await target(...times(count, () => during), later);
  const requests = times(count, (n) => ({ targetUrl: `${provider.origin}/charges/${n}`, maxRetries: 0, ...fields }));
  const ids = (await rig.holdline.tasks.createMany(requests)).map(({ task }) => task.id);
  await ended(ids);
  return { provider, ids, host: `--host 127.0.0.1:${provider.port}` };
}

test('an operator finds the route that failed and replays just its tasks, once, under their old keys', async () => {
  const [{ provider, ids, host }, bystander] = [await outage(120), await outage(1)];
  const route = `${provider.origin}/charges/:id`;
  expect((await report('failures --since 1h'))[0]).toMatchObject({ route, cause: 'HTTP 503', tasks: 120 });
  expect(await report(`retry --route ${route} --dry-run`)).toMatchObject({ chosen: 120, done: 0 });
  expect(await rig.cli(`tasks retry ${host}`)).toMatchObject({ code: 1, stderr: expect.stringContaining('--yes') });
  expect(provider.calls).toHaveLength(120);

  expect((await rig.cli(`tasks retry --status failed ${host} --yes`)).stdout).toContain('Retried 120 of 120 tasks.');
  expect(keysOf((await provider.called(240)).slice(120))).toEqual(ids.toSorted());
  expect(await report(`retry ${host} --yes`)).toMatchObject({ chosen: 0, skipped: { 'already retried': 120 } });
  expect(bystander.provider.calls).toHaveLength(1);
});

test('an interrupted retry is finished by running it again', async () => {
  const { provider, ids, host } = await outage(30);
  const first = rig.cli(`tasks retry ${host} --rate 2 --yes --json`);
  await provider.called(31);
  first.child.kill('SIGINT');
  const { code, stdout } = await first;
  expect(code).toBe(130);
  expect((await report(`retry ${host} --yes`)).done).toBe(30 - JSON.parse(stdout).done);
  expect(keysOf((await provider.called(60)).slice(30))).toEqual(ids.toSorted());
});

test('a second run leaves retries that failed again, unless told', async () => {
  const { ids, host } = await outage(3, { later: reply(503) });
  await report(`retry ${host} --yes`);
  await ended((await ended(ids)).map((task) => task.retriedAs));
  expect((await report(`retry ${host} --yes`)).done).toBe(0);
  expect((await report(`retry ${host} --include-retries --yes`)).done).toBe(3);
});

test("a queue's retries keep its order", async () => {
  const { provider } = await outage(40, { queue: 'ledger' });
  await report('retry --queue ledger --yes');
  expect((await provider.called(80)).slice(40).map(({ path }) => path)).toEqual(times(40, (n) => `/charges/${n}`));
});

test('tasks with an unknown outcome are pointed out, and never get a fresh key in bulk', async () => {
  const { ids, host } = await outage(2, { during: (response) => response.destroy() });
  expect((await rig.cli(`tasks retry ${host} --dry-run`)).stdout).toContain('2 with outcomeUnknown');
  expect((await report(`retry ${host} --fresh --yes`)).done).toBe(0);
  expect((await report(`retry ${ids[0]} --fresh`)).retryOf).toBe(ids[0]);
});

test('--detach has the server space the retries, after those of an earlier run', async () => {
  const { provider, ids, host } = await outage(4);
  await rig.holdline.tasks.retry(ids[0], { delay: 1000 });
  await report(`retry ${host} --rate 0.01 --detach --yes`);
  const retries = await Promise.all((await ended(ids)).map(({ retriedAs }) => rig.holdline.tasks.get(retriedAs)));
  const hundredsOfSeconds = retries.map(({ delayUntil }) =>
    Math.round((Date.parse(delayUntil) - Date.now()) / 100_000),
  );
  expect(hundredsOfSeconds).toEqual([10, 10, 11, 12]);
  expect(provider.calls).toHaveLength(4);
});

test('cancel empties a queue without starting any of its tasks', async () => {
  const work = await target(hang);
  await rig.holdline.tasks.createMany(times(10, () => ({ targetUrl: work.url, queue: 'stuck' })));
  await work.called();
  expect((await report('cancel --queue stuck --yes')).done).toBe(10);
  expect((await report('cancel --queue stuck --yes')).chosen).toBe(0);
  expect(work.calls).toHaveLength(1);
});

test('notify sends the webhooks that failed', async () => {
  const hook = await target(reply(410), reply(200));
  const { id } = await rig.service.run({ targetUrl: (await target()).url, onCompleteUrl: hook.url });
  await until('the webhook to fail', async () => (await rig.service.get(id)).webhook.status === 'failed');
  expect((await report('notify --webhook failed --yes')).done).toBe(1);
  expect((await hook.called(2))[1].json.task.id).toBe(id);
  expect((await report('notify --webhook failed --yes')).done).toBe(0);
});

test.each([
  [['cancel', '--yes'], /at least one filter/],
  [['cancel', '--status', 'pending', '--host', '', '--yes'], /empty/],
  [['retry', 'an-id', '--status', 'failed'], /not both/],
  [['retry', '--status', 'completed', '--yes'], /Cannot retry a task that is completed/],
  [['retry', '--status', 'failed', '--detach'], /needs a --rate/],
])('%j is refused', async (args, cause) => {
  expect(await rig.cli(['tasks', ...args])).toEqual({ code: 1, stdout: '', stderr: expect.stringMatching(cause) });
});
