import { spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { StartupError } from '@holdline/core';
import { tryLock } from 'fs-native-extensions';

const HANDOVER_LIMIT_MS = 30_000;
const HANDOVER_POLL_MS = 50;
const LOG_TAIL_CHARACTERS = 1500;

/**
 * Becomes Redis, and leaves behind a shell that stops it once the pipe on descriptor 3 closes. That happens however
 * this process ends, `kill -9` and a closed terminal included. Descriptor 4 is the folder's lock, for Redis alone.
 */
const TETHERED = `/bin/sh -c 'read _; kill "$0"' $$ <&3 >/dev/null 2>&1 4>&- & exec "$@" 3<&-`;

export interface RedisLaunch {
  server: string;
  folder: string;
  configFile: string;
  env: NodeJS.ProcessEnv;
  /** Aborting it shuts Redis down in good order. */
  stopping: AbortSignal;
}

/** Runs Redis once, as the only server on its folder. Resolves when it has loaded its data. */
export async function launchRedis(launch: RedisLaunch): Promise<{ ended: Promise<void> }> {
  const { server, folder, configFile, env, stopping } = launch;
  const lock = await lockFolder(folder);
  const redis = spawn('/bin/sh', ['-c', TETHERED, 'sh', server, configFile, '--dir', folder], {
    // In a process group of its own, it misses a terminal's Ctrl-C and so outlasts the drain.
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe', lock],
    // Redis refuses to start under a locale that the machine lacks.
    env: { ...env, LC_ALL: 'C' },
    signal: stopping,
  });
  closeSync(lock);
  redis.on('exit', () => redis.stdio[3]?.destroy());
  const ended = new Promise<void>((resolve) => redis.on('close', () => resolve()));

  return new Promise((resolve, reject) => {
    let log = '';
    const read = (chunk: Buffer | Error): void => {
      log += chunk;
      if (/ready to accept connections/i.test(log)) resolve({ ended });
      log = log.slice(-LOG_TAIL_CHARACTERS);
    };
    redis.on('error', read);
    redis.stdout?.on('data', read);
    redis.stderr?.on('data', read);
    ended.then(() => reject(new StartupError(`Redis could not start on ${folder}. It said:\n${log.trim()}`)));
  });
}

/** Redis inherits the lock, so it comes free only when the last run's server has really gone. */
async function lockFolder(folder: string): Promise<number> {
  const lock = openSync(join(folder, 'redis.lock'), 'a', 0o600);
  if (tryLock(lock)) return lock;
  console.error('Waiting for the Redis of an earlier run to stop ...');
  const deadline = Date.now() + HANDOVER_LIMIT_MS;
  while (!tryLock(lock)) {
    if (Date.now() > deadline) {
      closeSync(lock);
      throw new StartupError(`The Redis of an earlier run still uses ${folder}. Stop that process, then try again.`);
    }
    await pause(HANDOVER_POLL_MS);
  }
  return lock;
}
