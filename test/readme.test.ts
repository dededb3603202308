import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, expect, test } from '@jest/globals';
import { cleanUp, scratchFolder } from './support/cleanup.ts';
import { freePort, launch } from './support/processes.ts';
import { BIN } from './support/service.ts';
import { until } from './support/wait.ts';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const read = (file) => readFileSync(join(ROOT, file), 'utf8');
const PAGES = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
];

afterAll(cleanUp);

test("the README's snippets lead from a first task to a signalled one and its webhook", async () => {
  const [folder, port, appPort] = [scratchFolder(), await freePort(), await freePort()];
  const readme = read('README.md').replaceAll('3000', port).replaceAll('4000', appPort);
  const [, firstTask, standIn, signalled, sdk] = Array.from(
    readme.matchAll(/^```\w+\n(.*?)^```/gms),
    ([, code]) => code,
  );

  const holdline = launch(
    process.execPath,
    [BIN, 'local'],
    { PORT: `${port}`, REDIS_URL: '', HOLDLINE_DATA_DIR: '' },
    folder,
  );
  try {
    const app = launch('sh', ['-c', `exec ${standIn}`]);
    await until(holdline.output, () => holdline.output().includes('is running') && app.output().includes('Listening'));
    const script = `${firstTask}${signalled}cd "$ROOT" && KEY=$KEY node --input-type=module -e "$SDK"`;
    const { stdout } = await promisify(execFile)('sh', ['-ec', script], {
      cwd: folder,
      env: { ...process.env, ROOT, SDK: sdk },
    });

    expect(stdout.match(/"status":"completed"/g)).toHaveLength(2);
    expect(stdout).toContain('{ verified: true }');
    await until(app.output, () => app.output().includes('/done'));
    expect(app.output()).toMatch(
      /\/start-check \{"user": 42\}.*\/done \{"event":"task.completed".*"result":\{"verified": true\}/s,
    );
  } finally {
    // A kill would leave its Redis running.
    holdline.signal('SIGTERM');
    await holdline.exited;
  }
});

test.each(PAGES)('every link in %s leads to a file, and to a heading that it has', (page) => {
  const slug = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-');
  const broken = Array.from(read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)).filter(
    ([, path, anchor]) => {
      const file = path ? join(dirname(page), path) : page;
      if (!existsSync(join(ROOT, file))) return true;
      return anchor && !Array.from(read(file).matchAll(/^#+ (.*)/gm), ([, heading]) => slug(heading)).includes(anchor);
    },
  );
  expect(broken.map(([link]) => link)).toEqual([]);
});
