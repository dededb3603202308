import { afterAll, beforeAll, expect, test } from '@jest/globals';
import type { Page } from 'playwright-core';
import { openBrowser } from '../../../test/support/browser.ts';
import { cleanUp } from '../../../test/support/cleanup.ts';
import { startRedis, type TestRedis } from '../../../test/support/redis.ts';
import { type Service, startService } from '../../../test/support/service.ts';
import { target } from '../../../test/support/target.ts';
import { times } from '../../../test/support/wait.ts';
import { describeInBrowser } from './browser.ts';

describeInBrowser('forms', () => {
  let redis: TestRedis;
  let service: Service;
  let page: Page;

  beforeAll(async () => {
    redis = await startRedis();
    service = await startService(redis);
    page = await openBrowser(service);
  });
  afterAll(cleanUp);

  const visit = (path) => page.goto(`${service.url}/dashboard/${path}`);
  const field = (label) => page.getByLabel(label, { exact: true });
  const press = (name) => page.getByRole('button', { name, exact: true }).click();
  const sees = (text) => page.getByText(text).first().waitFor();
  const fill = async (values) => {
    for (const [label, value] of Object.entries(values)) await field(label).fill(value);
  };
  const errorBeside = async (label) => {
    await field(label).and(page.locator('[aria-invalid]')).waitFor();
    return field(label).locator('~ .invalid-feedback').innerText();
  };

  test('a schedule is made, and keeps its credential through a change of its cron but not of its target', async () => {
    const [work, other] = [await target(), await target()];
    await visit('schedule');
    await fill({
      Name: '../nightly',
      Cron: '30 2 * * *',
      'Time zone': 'Berlin',
      'URL to call': work.url,
      Headers: 'X-Key: hushhush',
      Payload: '{"id": 9007199254740993}',
    });
    await press('Make the schedule');
    expect(await errorBeside('Time zone')).toContain('Europe/Berlin');
    await fill({ 'Time zone': 'europe/berlin', 'More fields': '{"timeout": -1}' });
    await press('Make the schedule');
    expect(await errorBeside('More fields')).toContain('task.timeout must be');
    await fill({ 'More fields': '' });
    await press('Make the schedule');
    await sees('The schedule is saved');

    await page.getByText('Change it').click();
    await fill({ 'URL to call': other.url });
    await press('Save the schedule');
    expect(await errorBeside('Headers')).toContain('type its secrets again');
    await fill({ 'URL to call': work.url, Cron: '@yearly' });
    await press('Save the schedule');
    await sees('@yearly');
    await page.getByRole('button', { name: 'Run it now' }).dblclick();
    await sees('A run is made');
    const [{ headers, body }] = await work.called();
    expect([headers['x-key'], body, (await page.content()).includes('hushhush')]).toEqual([
      'hushhush',
      '{"id": 9007199254740993}',
      false,
    ]);
    expect((await service.api('GET', '/v1/tasks?schedule=../nightly')).json.tasks).toHaveLength(1);

    await page.getByRole('link', { name: 'Delete…' }).click();
    await press('Delete 1 schedule');
    await sees('There are no schedules');
  });

  test('a provider is made, used by a new task, and needs its secret typed again for a change', async () => {
    const work = await target();
    await visit('provider');
    await field('Credentials').selectOption('headers');
    await fill({ Name: 'crm', Origins: work.url, Headers: 'X-Key: hushhush' });
    await press('Make the provider');
    expect(await errorBeside('Origins')).toContain('must be an origin');
    await fill({ Origins: work.origin });
    await press('Make the provider');
    await sees('The provider is saved');
    await page.getByText('Change it').click();
    await press('Save the provider');
    expect(await errorBeside('Headers')).toContain('Type every secret again');

    await visit('tasks/new');
    await fill({ 'URL to call': work.url, 'More fields': '{"provider": "crm", "group": "g"}' });
    await press('Make the task');
    await sees('Ended as completed');
    expect(work.calls.map(({ headers }) => headers['x-key'])).toEqual(['hushhush']);
    await page.getByRole('link', { name: 'g', exact: true }).click();
    await fill({ 'Send its ending to': work.url });
    await press('Close it at 1 task');
    await sees('The group is closed');
    expect((await work.called(2))[1].json.event).toBe('group.ended');
  });

  test("a queue's settings are saved, with an error beside its field", async () => {
    await visit('queues?search=mail');
    await page.getByRole('link', { name: 'Open the queue mail' }).click();
    await fill({ 'Tasks at once': '4', 'Rate limit: calls': '100' });
    await press('Save the settings');
    expect(await errorBeside('Rate limit: in so many seconds')).toContain('is required');
    await page.keyboard.type('60');
    await page.keyboard.press('Enter');
    await sees('4 at once, 100 in 60 s');
  });

  test('thousands of tasks are deleted after their count, and none that came later', async () => {
    const request = { targetUrl: 'http://127.0.0.1:9/', delay: 600, metadata: { customer: 17 } };
    for (const _ of times(12, String))
      await service.api('POST', '/v1/tasks/batch', { tasks: times(1000, () => request) });
    await visit('tasks');
    await page.getByText('More filters').click();
    await fill({ 'A field of the metadata': 'customer=17' });
    await press('Apply the filters');
    await page.waitForURL('**/tasks?metadata=customer%3D17');
    await page.getByRole('link', { name: 'Delete…' }).click();
    await sees('Delete 12,000 tasks?');
    const { task } = await service.create(request);
    await press('Delete 12,000 tasks');
    await sees('Deleted 12,000 tasks.');
    expect((await service.api('GET', '/v1/tasks?metadata.customer=17')).json.tasks.map(({ id }) => id)).toEqual([
      task.id,
    ]);
  }, 120_000);

  test('a page says when Redis is away, keeps what is typed, and goes on when it is back', async () => {
    await visit('queue?name=mail');
    await fill({ 'Tasks at once': '7' });
    redis.process.signal('SIGSTOP');
    await sees('Redis is not answering. This page is as of');
    await press('Save the settings');
    await sees('It is safe to try again');
    redis.process.signal('SIGCONT');
    await page.getByText('This page is as of').waitFor({ state: 'hidden' });
    await press('Save the settings');
    await sees('7 at once');
  });

  test('signing out ends the session', async () => {
    await press('Sign out');
    await sees('You are signed out');
    await visit('tasks');
    expect(page.url()).toContain('/sign-in');
  });
});
