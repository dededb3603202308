import { StartupError } from '@holdline/core';
import { cachedServer, fetchServer } from './fetch.ts';
import { isFitServer, versionOf } from './programs.ts';

const INSTALL_COMMANDS: Record<string, string> = {
  brew: 'brew install valkey',
  dnf: 'sudo dnf install valkey',
  pacman: 'sudo pacman -S valkey',
  zypper: 'sudo zypper install valkey',
};
const DEBIAN_INSTALL_COMMAND = 'sudo apt-get install redis-server';

/** The command that runs Redis 7.0+ or Valkey: the one that was named, one on PATH, or one fetched into the cache. */
export async function findRedisServer(env: NodeJS.ProcessEnv): Promise<string> {
  const named = env.HOLDLINE_REDIS_SERVER;
  if (named) {
    if (await isFitServer(named, env)) return named;
    throw new StartupError(
      `HOLDLINE_REDIS_SERVER (${named}) does not run Redis 7.0+ or Valkey. Correct it or unset it.`,
    );
  }
  for (const server of ['redis-server', 'valkey-server', cachedServer(env)]) {
    if (await isFitServer(server, env)) return server;
  }
  if (await fetchServer(env)) return cachedServer(env);
  throw new StartupError(
    `Redis 7.0+ or Valkey is needed, and none could be fetched. Install one, then try again:\n\n  ${await installCommand(env)}\n`,
  );
}

async function installCommand(env: NodeJS.ProcessEnv): Promise<string> {
  for (const [manager, command] of Object.entries(INSTALL_COMMANDS)) {
    if (await versionOf(manager, env)) return command;
  }
  return DEBIAN_INSTALL_COMMAND;
}
