// Prints the command that runs a Redis server, fetching one first if the machine has none.
import { StartupError } from '@holdline/core';
import { findRedisServer } from '../apps/cli/src/local/redis-server/find.ts';

try {
  console.log(await findRedisServer(process.env));
} catch (error) {
  if (!(error instanceof StartupError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
