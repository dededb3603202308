import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium, type Page } from 'playwright-core';
import { onCleanup } from './cleanup.ts';
import { KEY } from './service.ts';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

const executablePath =
  process.env.HOLDLINE_BROWSER ??
  (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => NAMES.map((name) => join(folder, name)))
    .find((path) => existsSync(path));

/** Tests skip on a machine with no browser, but not in CI, where that would hide their loss. */
export const canTestInBrowser = Boolean(executablePath || process.env.CI);

/** A page that has signed in. */
export async function openBrowser({ url }: { url: string }, key = KEY): Promise<Page> {
  if (!executablePath) throw new Error('No browser was found. Put chromium on PATH, or set HOLDLINE_BROWSER.');
  const browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
  onCleanup(() => browser.close());
  const page = await browser.newPage();
  await page.goto(url);
  await page.getByLabel('API key').fill(key);
  await page.keyboard.press('Enter');
  await page.waitForURL('**/dashboard');
  return page;
}
