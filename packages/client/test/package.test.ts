import { execFile } from 'node:child_process';
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { build } from 'esbuild';
import { cleanUp, scratchFolder } from '../../../test/support/cleanup.ts';
import { replyJson, target } from '../../../test/support/target.ts';

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const project = scratchFolder();
const run = (command, ...args) => promisify(execFile)(command, args, { cwd: project });

beforeAll(async () => {
  writeFileSync(join(project, 'package.json'), '{"private":true}');
  // The build has run; doing it again would pull dist/ from under the other tests.
  await run('npm', 'pack', '--ignore-scripts', pathOf('..'));
  const tarball = readdirSync(project).find((name) => name.endsWith('.tgz'));
  await run('npm', 'install', '--prefer-offline', '--no-audit', `./${tarball}`);
}, 180_000);
afterAll(cleanUp);

test('the tarball has its README and licence, and brings no server package', () => {
  expect(readdirSync(join(project, 'node_modules/@holdline/client'))).toEqual([
    'LICENSE',
    'README.md',
    'dist',
    'package.json',
  ]);
  expect(readdirSync(join(project, 'node_modules')).join()).not.toMatch(/express|bullmq|ioredis|zod/);
});

test('its code and types import neither zod nor another package of ours', () => {
  const dist = join(project, 'node_modules/@holdline/client/dist');
  const files = readdirSync(dist, { recursive: true }).filter((name) => /\.[jt]s$/.test(name));
  expect(files.length).toBeGreaterThan(1);
  for (const name of files) {
    expect(readFileSync(join(dist, name), 'utf8')).not.toMatch(/["'](zod|@holdline\/)|node_modules\/zod/);
  }
});

test.each([
  ['module', `import { Holdline } from '@holdline/client';`],
  ['commonjs', `const { Holdline } = require('@holdline/client');`],
])('it makes a request from %s code', async (type, load) => {
  const api = await target(replyJson({ task: { id: 't1' } }));
  const use = `new Holdline({ baseUrl: '${api.origin}' }).tasks.get('t1').then((task) => console.log(task.id));`;
  expect(await run(process.execPath, `--input-type=${type}`, '-e', load + use)).toEqual({ stdout: 't1\n', stderr: '' });
});

test.each(['workerd', 'edge-light', 'browser'])('with the condition %s it bundles without Node', async (condition) => {
  const contents = `export * from '@holdline/client'; export * from '@holdline/client/testing';`;
  const options = { bundle: true, write: false, metafile: true, platform: 'neutral', conditions: [condition] };
  const { metafile } = await build({ stdin: { contents, resolveDir: project }, ...options });
  const [{ imports, exports }] = Object.values(metafile.outputs);
  expect(imports).toEqual([]);
  expect(exports.toSorted()).toEqual([...Object.keys(await import('@holdline/client')), 'TestKit'].toSorted());
});

test.each(['node16', 'nodenext', 'preserve'])('its types resolve and narrow under module %s', async (module) => {
  const files = ['consumer.mts', 'consumer.cts'];
  for (const file of files) copyFileSync(pathOf('consumer.ts'), join(project, file));
  const nodeTypes = ['--typeRoots', pathOf('../../../node_modules/@types'), '--types', 'node'];
  const tsc = pathOf('../../../node_modules/.bin/tsc');
  const { stdout } = await run(tsc, '--noEmit', '--strict', '--module', module, ...nodeTypes, ...files).catch((e) => e);
  expect(stdout).toBe('');
});
