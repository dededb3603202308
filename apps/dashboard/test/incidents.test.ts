// Incidents of several kinds, each found from the home page and ended in the browser alone.
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import type { Page } from 'playwright-core';
import { openBrowser } from '../../../test/support/browser.ts';
import { cleanUp } from '../../../test/support/cleanup.ts';
import { startRedis } from '../../../test/support/redis.ts';
import { type Service, startService } from '../../../test/support/service.ts';
import { hang, reply, target } from '../../../test/support/target.ts';
import { times, until } from '../../../test/support/wait.ts';
import { describeInBrowser } from './browser.ts';
import { outage } from './outage.ts';

describeInBrowser('on a phone', () => {
  let service: Service;
  let page: Page;

  beforeAll(async () => {
    service = await startService(await startRedis(), { env: { HOLDLINE_SHARDS: '2' } });
    page = await openBrowser(service);
    await page.setViewportSize({ width: 390, height: 800 });
  });
  afterAll(cleanUp);

  const press = (name, within = page) => within.getByRole('button', { name, exact: true }).click();
  const follow = (name, within = page) => within.getByRole('link', { name }).first().click();
  const sees = (text) => page.getByText(text).first().waitFor();
  const home = () => page.goto(`${service.url}/dashboard`);
  const incident = (text) => page.locator('.incident', { hasText: text });
  const allIsWell = () => home().then(() => sees('Nothing is wrong now'));

  test('tasks that an outage failed are replayed, and unknown outcomes only when that is chosen', async () => {
    const { provider, tasks, replayedKeys } = await outage(service, [
      'unavailable',
      'unavailable',
      'declined',
      'unanswered',
    ]);
    await home();
    await follow('Replay them', incident(provider.url));
    await sees('1 task: outcome unknown');
    await follow('Include them');
    await page.getByRole('button', { name: 'Replay 3 tasks' }).dblclick();
    await sees('It is done. All 3 tasks completed.');
    expect(replayedKeys()).toEqual([tasks[0].id, tasks[1].id, tasks[3].id].sort());
    expect((await service.api('GET', '/v1/replays')).json.replays).toHaveLength(1);
    await allIsWell();
  });

  test('tasks with an expired credential are replayed with a new one', async () => {
    const work = await target((response, call) =>
      reply(call.headers.authorization === 'Bearer new' ? 200 : 401)(response),
    );
    await Promise.all(times(2, () => service.run({ targetUrl: work.url, headers: { Authorization: 'Bearer old' } })));
    await home();
    await follow('Replay them', incident('HTTP 401'));
    await page.getByLabel('New headers').fill('Authorization: Bearer new');
    await press('Replay 2 tasks');
    await sees('It is done. All 2 tasks completed.');
    await allIsWell();
  });

  test('a provider that hangs shows before any call has ended, and its tasks are cancelled', async () => {
    const work = await target(hang);
    await Promise.all(times(3, () => service.create({ targetUrl: work.url, timeout: 600 })));
    await home();
    await follow('Look at it', incident(`${work.url} is not answering`));
    await follow('Its tasks under way');
    await follow('Cancel…');
    await press('Cancel 3 tasks');
    await sees('Cancelled 3 tasks.');
    await Promise.all(work.calls.map(({ closed }) => closed));
    await allIsWell();
  });

  test('a provider that is down is paused and resumed, and its tasks go on', async () => {
    let status = 503;
    const work = await target((response) => reply(status)(response));
    const created = await Promise.all(times(8, () => service.create({ targetUrl: work.url, maxRetries: 50 })));
    await home();
    await follow('Look at it', incident(`${work.url} is down`));
    await press('Pause');
    await sees('is paused. Calls in flight finish');
    status = 200;
    await home();
    await press('Resume', incident('is paused'));
    await sees('is resumed, with');
    for (const { task } of created) await service.reaches(task.id, 'completed');
    await allIsWell();
  });

  test('a paused queue is resumed', async () => {
    await service.api('POST', '/v1/queues/mail/pause');
    const { task } = await service.create({ targetUrl: (await target()).url, queue: 'mail' });
    await home();
    await press('Resume', incident('The queue mail is paused'));
    await sees('The queue is resumed');
    await service.reaches(task.id, 'completed');
  });

  test('webhooks that were given up are sent again, each once', async () => {
    const hook = await target(reply(410), reply(410), reply());
    await Promise.all(times(2, async () => service.run({ targetUrl: (await target()).url, onCompleteUrl: hook.url })));
    await until('both', async () => (await service.api('GET', '/v1/tasks?webhook=failed')).json.tasks.length === 2);
    await home();
    await follow('Send again', incident('are not delivered'));
    await page.getByRole('button', { name: 'Send the webhook of 2 tasks again' }).dblclick();
    await sees('The webhook of 2 tasks is on its way again.');
    await page.reload();
    await until('delivery', async () => (await service.api('GET', '/v1/system')).json.webhooksOwed === 0);
    expect(hook.calls).toHaveLength(4);
    await allIsWell();
  });

  test('an order is found by its number, signalled and retried, and what is typed outlasts a refresh', async () => {
    const { task, signalToken } = await service.create({
      targetUrl: (await target()).url,
      waitForSignal: true,
      metadata: { order: 8812 },
    });
    await home();
    await page.getByLabel('Find a task').fill(' 8812 ');
    await page.keyboard.press('Enter');
    await follow(task.id);
    await page.getByLabel('The task has').selectOption('failed');
    await page.getByLabel('Why it failed').fill('Not the customer');
    await page.getByLabel('Result').fill('{"score": ');
    await service.signal(signalToken, { status: 'progress', result: 'half way' });
    await sees('Its latest progress');
    await press('Send the signal');
    await sees('result is not valid JSON');
    await page.keyboard.type('9007199254740993}');
    await press('Send the signal');
    await sees('The signal is taken. The task is failed.');
    expect((await service.api('GET', `/v1/tasks/${task.id}`)).text).toMatch(/Not the customer.*9007199254740993/);

    await press('Retry');
    await follow('Open the new task');
    await sees('As a retry of');
    expect(page.url()).toContain((await service.get(task.id)).retriedAs);
  });

  test("Bull Board's buttons retry and cancel, and its cards lead to the console", async () => {
    const { id } = await service.run({ targetUrl: (await target(reply(400), reply())).url, waitForSignal: true });
    const button = page.locator('[class*=jobActions] button:visible');
    await page.setViewportSize({ width: 1280, height: 800 });
    await page.goto(`${service.url}/dashboard/queue/tasks/${id}`);
    await button.click();
    await press('Confirm');
    const retry = await service.reaches(
      await until('the retry', async () => (await service.get(id)).retriedAs),
      'waiting',
    );
    await page.goto(`${service.url}/dashboard/queue/tasks/${retry.id}`);
    const toConsole = page.getByRole('link', { name: 'Open in the console' });
    expect(await toConsole.getAttribute('href')).toBe(`/dashboard/tasks/${retry.id}`);
    await button.click();
    await page.getByRole('alertdialog').getByRole('button', { name: 'Cancel' }).click();
    await service.reaches(retry.id, 'cancelled');
  });

  test('a page from another site can change nothing, though the browser is signed in', async () => {
    const form = `<form method="post" action="${service.url}/dashboard/queue?name=q"><button name="action" value="pause">Win</button></form>`;
    await page.goto((await target(reply(200, form, { 'content-type': 'text/html' }))).url);
    await press('Win');
    await sees('A page from another site');
    expect((await service.api('GET', '/v1/queues/q')).json.queue.paused).toBe(false);
  });
});
