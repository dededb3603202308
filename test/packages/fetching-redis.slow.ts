import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import { runTask, startLocal, withoutRedis } from '../local/rig.ts';
import { cleanUp } from '../support/cleanup.ts';

const MANAGERS = ['apt-get', 'micromamba', 'mamba', 'conda'];

afterEach(cleanUp);

for (const manager of MANAGERS) {
  const testIfInstalled = spawnSync(manager, ['--version']).error ? test.skip : test;

  testIfInstalled(`with no Redis on PATH, local fetches one with ${manager} and runs a task`, async () => {
    const env = withoutRedis(...MANAGERS.filter((other) => other !== manager));

    const local = await startLocal({ env, limitMs: 500_000 });

    expect(local.process.output()).toContain(`Fetching one with ${manager}`);
    expect(await runTask(local)).toBe('completed');
    expect(readdirSync(join(env.XDG_CACHE_HOME, 'holdline')).sort()).toEqual(['fetch.lock', 'redis']);
  });
}
