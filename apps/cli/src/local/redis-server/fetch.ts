import { closeSync, mkdirSync, mkdtempSync, openSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { waitForLock } from 'fs-native-extensions';
import { unpackCondaValkey } from './conda.ts';
import { unpackDebianRedis } from './debian.ts';
import type { Download } from './download.ts';
import { isFitServer, versionOf } from './programs.ts';

type Unpack = (download: Download) => Promise<void>;

/** The smallest download first. */
const MANAGERS: Record<string, Unpack> = {
  'apt-get': unpackDebianRedis,
  micromamba: unpackCondaValkey,
  mamba: unpackCondaValkey,
  conda: unpackCondaValkey,
};

function cacheFolder(env: NodeJS.ProcessEnv): string {
  return resolve(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'holdline');
}

export function cachedServer(env: NodeJS.ProcessEnv): string {
  return join(cacheFolder(env), 'redis/bin/redis-server');
}

/** Tries each package manager that the machine has, and tells whether `cachedServer` is now there. */
export async function fetchServer(env: NodeJS.ProcessEnv): Promise<boolean> {
  for (const [manager, unpack] of Object.entries(MANAGERS)) {
    if (!(await versionOf(manager, env))) continue;
    console.error(`No Redis 7 or Valkey is on PATH. Fetching one with ${manager} into ${cacheFolder(env)} ...`);
    try {
      await fillCache(manager, unpack, env);
      return true;
    } catch (error) {
      console.error(`That failed: ${(error as Error).message.trim()}`);
    }
  }
  return false;
}

async function fillCache(manager: string, unpack: Unpack, env: NodeJS.ProcessEnv): Promise<void> {
  const cache = cacheFolder(env);
  const server = cachedServer(env);
  const folder = join(cache, 'redis');
  mkdirSync(cache, { recursive: true });
  const lock = openSync(join(cache, 'fetch.lock'), 'a');
  const scratch = mkdtempSync(join(cache, 'download-'));
  try {
    await waitForLock(lock);
    // Another process may have fetched it while this one waited.
    if (await isFitServer(server, env)) return;
    rmSync(folder, { recursive: true, force: true });
    await unpack({ manager, folder, server, scratch, env });
    if (!(await isFitServer(server, env))) throw new Error('its Redis is older than 7.0, or does not run here.');
  } finally {
    rmSync(scratch, { recursive: true, force: true });
    closeSync(lock);
  }
}
