import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { type Local, runTask, startLocal, stop } from '../local/rig.ts';
import { cleanUp } from '../support/cleanup.ts';
import { freshClone, OUTSIDE_NPM, shell } from './rig.ts';

let clone: string;

const npmStart = (): Promise<Local> =>
  startLocal({
    command: ['npm', 'start'],
    cwd: clone,
    env: { ...OUTSIDE_NPM, NODE_ENV: 'production' },
    limitMs: 300_000,
  });

beforeAll(() => {
  clone = freshClone();
});
afterAll(cleanUp);

test('npm start installs the first time only, runs a task, and stops with npm', async () => {
  const first = await npmStart();
  expect(first.process.output()).toContain('Installing dependencies');
  expect(await runTask(first)).toBe('completed');
  expect(await stop(first.process)).toBe(0);

  expect((await npmStart()).process.output()).not.toContain('Installing dependencies');
});

test('npm test passes its arguments to Jest', () => {
  expect(shell('npm test --silent -- --listTests finding-redis', clone).trim().split('\n')).toEqual([
    expect.stringMatching(/finding-redis\.test\.ts$/),
  ]);
});

test('the lock file names no registry', () => {
  expect(readFileSync(join(clone, 'package-lock.json'), 'utf8')).not.toMatch(/"resolved": "http/);
});
