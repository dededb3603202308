import { execFileSync } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { scratchFolder } from '../support/cleanup.ts';
import { request } from '../support/http.ts';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** What npm tells the scripts it runs would otherwise configure the npm under test. */
export const OUTSIDE_NPM: NodeJS.ProcessEnv = Object.fromEntries(
  ['npm_config_include', 'npm_config_local_prefix', 'npm_config_loglevel'].map((name) => [name, undefined]),
);

export function shell(script: string, cwd: string, env: NodeJS.ProcessEnv = {}): string {
  const options = { cwd, env: { ...process.env, ...OUTSIDE_NPM, ...env }, stdio: 'pipe', encoding: 'utf8' } as const;
  return execFileSync('sh', ['-ec', script], options);
}

/** The working tree as a clone would have it, so that no test builds in the checkout. */
export function freshClone(): string {
  const clone = join(scratchFolder(), 'holdline');
  for (const file of shell('git ls-files -z --cached --others --exclude-standard', ROOT).split('\0')) {
    if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(clone, file));
  }
  return clone;
}

/** The dashboard reads its UI files at run time, so a package can lack them and still run tasks. */
export async function dashboardStatus(url: string, key: string): Promise<number> {
  const authorization = `Basic ${btoa(`ops:${key}`)}`;
  return (await request('GET', `${url}/dashboard/`, undefined, { authorization })).status;
}
