import { Verifier } from '@holdline/client';
import { expect, test } from '@jest/globals';
import { HISTORIES } from '../support/history.ts';
import { startRedis } from '../support/redis.ts';
import { SECRET, startService } from '../support/service.ts';
import { reply, target } from '../support/target.ts';
import { times, until } from '../support/wait.ts';
import { sharedService } from './shared-service.ts';

const app = sharedService({ HOLDLINE_SHARDS: '3' });
const close = (name, body, on = app) => on.api('POST', `/v1/groups/${encodeURIComponent(name)}/close`, body);

test('a group ends once, after all its tasks and their follow-ups, and its webhook is signed and retried', async () => {
  const group = 'nightly sync/ü';
  const [work, hook] = [
    await target((response, call) => reply(call.json % 4 ? 200 : 422)(response)),
    await target(reply(500), reply()),
  ];
  const next = (index) => ({ failed: { targetUrl: work.url, payload: 1, queue: `q${index}`, delay: 0.5 } });
  const tasks = times(40, (index) => ({ targetUrl: work.url, payload: index, group, next: next(index) }));
  await app.api('POST', '/v1/tasks/batch', { tasks });
  const first = await app.create({
    targetUrl: work.url,
    payload: 1,
    group,
    idempotencyKey: 'k',
    waitForSignal: true,
    maxWaitTime: 0.1,
  });
  const answers = await Promise.all(times(3, () => close(group, { onCompleteUrl: hook.url })));
  expect(answers.map(({ json }) => json.group.closed)).toEqual([true, true, true]);

  const late = await Promise.all(times(9, () => app.api('POST', '/v1/tasks', { targetUrl: work.url, group })));
  expect(late.map(({ json }) => json.code)).toEqual(times(9, () => 'group_closed'));
  expect((await close(group, { onCompleteUrl: work.url })).status).toBe(409);
  const calls = await hook.called(2);
  const counts = { name: group, total: 51, completed: 40, failed: 10, timeout: 1, cancelled: 0, closed: true };
  const verified = calls.map(({ body, headers }) =>
    new Verifier({ secret: SECRET, url: hook.url }).group(body, headers),
  );
  expect(verified).toEqual(times(2, () => ({ event: 'group.ended', group: counts, id: verified[0].id })));

  expect((await app.api('POST', `/v1/tasks/${first.task.id}/retry`)).json.task.group).toBeNull();
  expect((await app.api('GET', `/v1/groups/${encodeURIComponent(group)}`)).json).toEqual({ group: counts });
  expect((await app.api('GET', `/v1/tasks?limit=100&group=${encodeURIComponent(group)}`)).json.tasks).toHaveLength(51);
  expect((await app.api('GET', '/v1/groups')).json).toEqual({ groups: [counts], nextCursor: null });
});

test('a group with no task is unknown, and ends as soon as it is closed', async () => {
  const hook = await target();
  expect((await app.api('GET', '/v1/groups/empty')).status).toBe(404);
  expect((await close('empty', { onCompleteUrl: 'http://127.0.0.2/' })).json.code).toBe('address_blocked');
  await close('empty', { onCompleteUrl: hook.url });
  expect((await hook.called())[0].json.group).toMatchObject({ total: 0, closed: true });
});

test('a follow-up for another group that has been closed meanwhile fails uncalled', async () => {
  const work = await target();
  await close('shut');
  const { task } = (
    await app.api('POST', '/v1/tasks?wait=20', {
      targetUrl: work.url,
      group: 'own',
      next: { completed: { targetUrl: work.url, group: 'shut' } },
    })
  ).json;
  expect(await app.get(task.nextTask)).toMatchObject({ status: 'failed', error: expect.stringContaining('closed') });
  const totals = await Promise.all(
    ['own', 'shut'].map(async (name) => (await app.api('GET', `/v1/groups/${name}`)).json.group.total),
  );
  expect(totals).toEqual([1, 0]);
});

test('a list of groups goes on from its cursor', async () => {
  const tasks = times(390, (index) => ({ targetUrl: 'http://127.0.0.1:9/', delay: 600, group: `page-${index % 130}` }));
  await app.api('POST', '/v1/tasks/batch', { tasks });
  const first = (await app.api('GET', '/v1/groups?cursor=page')).json;
  const second = (await app.api('GET', `/v1/groups?cursor=${first.nextCursor}`)).json;
  const groups = [...first.groups, ...second.groups].filter(({ name }) => name.startsWith('page-'));
  expect([first.groups.length, groups.map(({ total }) => total)]).toEqual([100, times(130, () => 3)]);
});

test.each(['none', 'sqlite'])(
  'a group is dropped with its last task, and its name is free again; history: %s',
  async (kind) => {
    const [redis, history, work] = [await startRedis(), await HISTORIES[kind](), await target()];
    const own = await startService(redis, {
      env: { HOLDLINE_SHARDS: '2', HOLDLINE_RETENTION: '1', HOLDLINE_HISTORY_URL: history.url },
    });
    const request = { targetUrl: work.url, group: 'g', next: { completed: { targetUrl: work.url, queue: 'q' } } };
    const kept = await own.run({ ...request, retention: 600 });
    await Promise.all(times(5, () => own.create(request)));
    await close('g', { onCompleteUrl: work.url }, own);
    await until('retention', async () => (await own.api('GET', '/v1/tasks?group=g')).json.tasks.length === 1);
    expect((await own.api('GET', '/v1/groups/g')).json.group).toMatchObject({ total: 12, completed: 12 });
    await own.api('DELETE', `/v1/tasks/${kept.id}`);
    await until('the group to go', async () => (await own.api('GET', '/v1/groups/g')).status === 404);
    expect((await redis.client.keys('*:group*')).filter((key) => !key.endsWith('reviews'))).toEqual([]);
    await own.create({ ...request, delay: 600 });
    expect((await own.api('GET', '/v1/groups/g')).json.group).toMatchObject({ total: 1, completed: 0, closed: false });
  },
);
