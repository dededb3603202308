import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import { cleanUp, onCleanup, scratchFolder } from '../support/cleanup.ts';
import { request } from '../support/http.ts';
import { BIN } from '../support/service.ts';
import { hang, target } from '../support/target.ts';
import { until } from '../support/wait.ts';
import { type Connection, connectionIn, launchLocal, localSettings, ownRedis, runTask, startLocal } from './rig.ts';

afterEach(cleanUp);

const readiness = ({ url }: Connection) =>
  request('GET', `${url}/readyz`).then(
    ({ status }) => status,
    () => undefined,
  );

async function createDelayed({ api, url }: Connection) {
  return (await api('POST', '/v1/tasks', { targetUrl: url, delay: 3600 })).json.task.id;
}

async function getTask({ api }: Connection, id: string) {
  return (await api('GET', `/v1/tasks/${id}`)).json.task;
}

test('Ctrl-C lets a call in flight finish, and only then stops Redis', async () => {
  const folder = scratchFolder();
  const env = { ...process.env, ...(await localSettings(folder)) };
  const job = spawn(process.execPath, [BIN, 'local'], { env, detached: true, stdio: 'ignore' });
  onCleanup(() => job.kill('SIGKILL'));
  const exited = once(job, 'exit');
  await until('local.json', () => existsSync(join(folder, 'local.json')), 40_000);
  const first = connectionIn(folder);
  const { pid } = await ownRedis(folder);
  const slow = await target(hang);
  const { task } = (await first.api('POST', '/v1/tasks', { targetUrl: slow.url })).json;
  const [call] = await slow.called();

  // A terminal signals the whole process group.
  process.kill(-job.pid, 'SIGINT');
  await until('the drain to begin', async () => (await readiness(first)) !== 200);
  call.response.end('done');

  expect(await exited).toEqual([0, null]);
  expect(() => process.kill(pid, 0)).toThrow(/ESRCH/);
  const second = await startLocal({ folder });
  expect(second).toMatchObject({ apiKey: first.apiKey, signingSecret: first.signingSecret });
  expect(await getTask(second, task.id)).toMatchObject({ status: 'completed', attempts: [{ outcome: 'success' }] });
});

test('kill -9 leaves no Redis behind, and the next start has the tasks', async () => {
  const first = await startLocal();
  const id = await createDelayed(first);
  const { client } = await ownRedis(first.folder);

  await first.process.kill();
  await until('its Redis to stop', () => client.status === 'end');

  expect((await getTask(await startLocal({ folder: first.folder }), id)).status).toBe('delayed');
});

test("a start waits for the last run's Redis rather than share its files", async () => {
  const first = await startLocal();
  const { pid } = await ownRedis(first.folder);
  process.kill(pid, 'SIGSTOP');
  await first.process.kill();

  const second = await launchLocal(first.folder);
  try {
    await until('it to wait', () => second.output().includes('Waiting for the Redis of an earlier run'));
  } finally {
    process.kill(pid, 'SIGCONT');
  }

  await until('the welcome', () => second.output().includes('Holdline is running'));
  expect(await runTask(connectionIn(first.folder))).toBe('completed');
});

test('a Redis that dies is started again, each time, with its tasks', async () => {
  const local = await startLocal();
  const id = await createDelayed(local);

  for (const deaths of [1, 2]) {
    process.kill((await ownRedis(local.folder)).pid, 'SIGKILL');
    await until('the restart', () => local.process.output().split('Starting it again').length > deaths);
    await until('Redis to be back', async () => (await local.api('GET', `/v1/tasks/${id}`)).status === 200);
  }

  expect((await getTask(local, id)).status).toBe('delayed');
  expect(await runTask(local)).toBe('completed');
});
