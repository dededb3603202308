import { afterAll, expect, test } from '@jest/globals';
import { cleanUp } from '../../../../test/support/cleanup.ts';
import { reply, target } from '../../../../test/support/target.ts';
import { fileWith, startRig } from './cli.ts';

afterAll(cleanUp);

test('a schedule is set, shown in its own zone, run, paused and deleted', async () => {
  const [{ cli }, work] = await Promise.all([startRig(), target()]);
  const file = fileWith(`\ufeff{"cron": "30 2 * * *", "task": {"payload": {"id": 9007199254740993}}}`);
  expect((await cli(`schedules set nightly ${work.url} --file ${file} --timezone europe/berlin`)).code).toBe(0);
  expect((await cli('schedules get nightly --from 2030-03-30T12:00Z')).stdout).toMatch(
    /At 02:30.*Sun 2030-03-31 03:00:00 \+02:00\nMon 2030-04-01 02:30:00 \+02:00/s,
  );
  expect((await cli('schedules run nightly')).stdout).toMatch(/Schedule +nightly, for/);
  expect((await work.called())[0].body).toBe('{"id": 9007199254740993}');
  await cli('schedules pause nightly');
  expect((await cli('schedules')).stdout).toMatch(/nightly +30 2 \* \* \* +Europe\/Berlin +paused/);
  expect(JSON.parse((await cli('schedules resume nightly --json')).stdout).paused).toBe(false);
  expect((await cli(`schedules set nightly ${work.url}`)).stderr).toContain('--cron');
  expect([(await cli('schedules delete nightly')).code, (await cli('schedules get nightly')).code]).toEqual([0, 1]);
}, 90_000);

test('a group is closed and watched, and an import does not run again what had a follow-up', async () => {
  const [{ cli }, work] = await Promise.all([startRig(), target(reply(422), reply())]);
  await cli([
    'tasks',
    'create',
    work.url,
    '--group',
    'g',
    '--next',
    JSON.stringify({ failed: { targetUrl: work.url } }),
  ]);
  await cli(`groups close g --on-complete-url ${work.url}`);
  expect(await cli('groups watch g')).toMatchObject({ code: 1, stdout: expect.stringMatching(/g +ended +2 +0 +1 +1/) });
  const exported = await cli('tasks export --group g');
  await cli('tasks import -', exported.stdout);
  expect([
    exported.stdout.trim().split('\n').length,
    JSON.parse((await cli('tasks list --json')).stdout).length,
  ]).toEqual([2, 2]);
}, 90_000);
