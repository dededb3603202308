// Makes a clone runnable: installs what the lock file names unless it is already there, then builds.
// It runs before anything is installed, so it imports only Node's own modules.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'));

function isInstalled([folder, { version, optional, link }]) {
  const manifest = `${folder}/package.json`;
  if (!existsSync(manifest)) return optional;
  return link || readJson(manifest).version === version;
}

const locked = Object.entries(readJson('package-lock.json').packages);
if (!locked.filter(([folder]) => folder.includes('node_modules/')).every(isInstalled)) {
  console.error('Installing dependencies ...');
  // No dependency needs its install script: each ships its binaries as packages.
  const { status } = spawnSync('npm ci --ignore-scripts --no-audit --no-fund', { shell: true, stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

await import('./build.js');
