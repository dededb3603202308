import { randomBytes } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { totalmem } from 'node:os';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import getPort from 'get-port';
import { writePrivately } from './data-folder.ts';
import { launchRedis, type RedisLaunch } from './redis-process.ts';
import { findRedisServer } from './redis-server/find.ts';

const HOST = '127.0.0.1';
const RESTART_PAUSE_MS = 1000;

export interface OwnRedis {
  url: string;
  stop(): Promise<void>;
}

/** Starts a durable Redis on the data folder, and starts it again whenever it dies. */
export async function startOwnRedis(dataFolder: string, env: NodeJS.ProcessEnv): Promise<OwnRedis> {
  const server = await findRedisServer(env);
  const folder = join(dataFolder, 'redis');
  const configFile = join(folder, 'redis.conf');
  const port = await getPort({ host: HOST });
  const password = randomBytes(24).toString('hex');
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writePrivately(configFile, configuration(port, password));

  const stopping = new AbortController();
  const launch: RedisLaunch = { server, folder, configFile, env, stopping: stopping.signal };
  const { ended } = await launchRedis(launch);
  const endedForGood = ended.then(() => keepRestarting(launch));
  return {
    url: `redis://:${password}@${HOST}:${port}`,
    stop(): Promise<void> {
      stopping.abort();
      return endedForGood;
    },
  };
}

async function keepRestarting(launch: RedisLaunch): Promise<void> {
  while (!launch.stopping.aborted) {
    console.error('Redis has stopped. Starting it again.');
    try {
      const { ended } = await launchRedis(launch);
      await ended;
    } catch (error) {
      if (launch.stopping.aborted) return;
      console.error((error as Error).message);
      await pause(RESTART_PAUSE_MS);
    }
  }
}

function configuration(port: number, password: string): string {
  return `# Written by holdline local at every start.
bind ${HOST}
port ${port}
requirepass ${password}
save ""
appendonly yes
appendfsync always
# Plain commands open in any version of Redis or Valkey; their snapshot formats differ.
aof-use-rdb-preamble no
maxmemory ${Math.floor(totalmem() / 4)}
maxmemory-policy noeviction
`;
}
