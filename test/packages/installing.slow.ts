import { join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import { runTask, startLocal } from '../local/rig.ts';
import { cleanUp, scratchFolder } from '../support/cleanup.ts';
import { dashboardStatus, freshClone, shell } from './rig.ts';

afterEach(cleanUp);

function tarball() {
  const clone = freshClone();
  shell('npm ci && npm pack && mv holdline-*.tgz packed.tgz', clone);
  return join(clone, 'packed.tgz');
}

function gitRepository() {
  const clone = freshClone();
  shell('git init && git add . && git -c user.name=test -c user.email=test@example.com commit -m Snapshot', clone);
  return `git+file://${clone}`;
}

test.each([
  ['the packed tarball', tarball],
  ['a git repository', gitRepository],
])('npm install of %s gives a holdline whose local runs a task', async (_, source) => {
  const project = scratchFolder();
  shell(`npm init --yes && npm install '${source()}'`, project);

  const local = await startLocal({ command: [join(project, 'node_modules/.bin/holdline'), 'local'], cwd: project });

  expect(await runTask(local)).toBe('completed');
  expect(await dashboardStatus(local.url, local.apiKey)).toBe(200);
});
