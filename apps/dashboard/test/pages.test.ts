// Every page, in a real browser: empty, busy, and with long names that are markup.
import { afterEach, expect, test } from '@jest/globals';
import axe from 'axe-core';
import { openBrowser } from '../../../test/support/browser.ts';
import { cleanUp } from '../../../test/support/cleanup.ts';
import { startRedis } from '../../../test/support/redis.ts';
import { startService } from '../../../test/support/service.ts';
import { describeInBrowser } from './browser.ts';
import { FORMS, LISTS, stageEverything } from './scene.ts';

const READ_KEY = 'read-key-0123456789abcdef0123456789abcdef';
const HOSTILE = `"'><img id=injected src=x>/../${'Wide_name_'.repeat(50)}`;
const LOOKS = [
  { width: 1280, colorScheme: 'light' },
  { width: 390, colorScheme: 'dark' },
];

/** What is wrong with these pages, each with all its parts opened. */
async function faultsOf(page, service, paths) {
  const faults = [];
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('request', (request) => request.url().startsWith(service.url) || faults.push(request.url()));
  for (const { width, colorScheme } of LOOKS) {
    await page.setViewportSize({ width, height: 800 });
    await page.emulateMedia({ colorScheme });
    for (const path of paths) {
      const response = await page.goto(service.url + path);
      await page.evaluate(`document.querySelectorAll('details').forEach((each) => each.open = true); ${axe.source}`);
      const { violations } = await page.evaluate('axe.run({ resultTypes: ["violations"] })');
      const found = [
        ...violations.map(({ id, nodes }) => `${id} at ${nodes[0].html.slice(0, 150)}`),
        (await page.evaluate('document.documentElement.scrollWidth')) > width && 'too wide',
        (await page.locator('#injected').count()) > 0 && 'markup',
        (await page.content()).includes('hushhush') && 'a secret',
        (await response.headerValue('content-security-policy')).includes('unsafe') && 'a lax policy',
      ];
      faults.push(...found.filter(Boolean).map((fault) => `${path.slice(0, 50)} at ${width}: ${fault}`));
    }
  }
  return faults;
}

describeInBrowser('every page', () => {
  afterEach(cleanUp);

  test('with nothing in it says how to begin, and is accessible', async () => {
    const service = await startService(await startRedis());
    const page = await openBrowser(service);
    expect(await page.locator('main').innerText()).toMatch(/Nothing is wrong now.*curl/s);
    expect(await faultsOf(page, service, ['/dashboard/sign-in', ...LISTS, ...FORMS])).toEqual([]);
  }, 180_000);

  test('with long names that are markup fits, keeps them text, shows no secret, and is accessible', async () => {
    const service = await startService(await startRedis());
    const paths = await stageEverything(service, HOSTILE);
    expect(await faultsOf(await openBrowser(service), service, [...LISTS, ...paths])).toEqual([]);
  }, 300_000);

  test('shows the read key no control that it cannot use', async () => {
    const service = await startService(await startRedis(), { env: { HOLDLINE_READ_KEY: READ_KEY } });
    const paths = await stageEverything(service, 'eu-west');
    const page = await openBrowser(service, READ_KEY);
    const controls =
      'form[method=post], [href*="confirm="], [href*="/replay?"], [href$="/new"], [href$="/schedule"], [href$="/provider"]';
    for (const path of [...LISTS, ...FORMS, ...paths]) {
      await page.goto(service.url + path);
      const hasToken = (await page.content()).includes('/v1/events/');
      expect([path, await page.locator('main').locator(controls).count(), hasToken]).toEqual([path, 0, false]);
    }
    await page.goto(`${service.url}/dashboard/queue/tasks?status=failed`);
    await page.getByText('Open in the console').first().waitFor();
    expect(await page.locator('[class*=jobActions] button:visible').count()).toBe(0);
  }, 120_000);
});
