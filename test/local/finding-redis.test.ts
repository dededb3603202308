import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { findRedisServer } from '../../apps/cli/src/local/redis-server/find.ts';
import { cleanUp, scratchFolder } from '../support/cleanup.ts';
import { programs } from './rig.ts';

// Scripts stand in for the programs here; test/packages fetches with the real package managers.
const redis = (version: string) => `echo "Redis server v=${version} sha=00000000:0"`;
const VALKEY = 'echo "Valkey server v=9.1.0 sha=00000000:0"';
const machineWith = (scripts: Record<string, string>) => ({ PATH: programs(scripts), XDG_CACHE_HOME: scratchFolder() });

const manager = (work: string) => `[ "$1" = --version ] && echo 1.0 && exit\n${work}`;
const condaThatInstalls = (server: string) =>
  manager(`PATH=/usr/bin:/bin
echo "$@" >> "$0.log"
while [ "$1" != --prefix ]; do shift; done
mkdir -p "$2/bin" && cp "${programs({ server })}/server" "$2/bin/redis-server"`);

let said: string[];
beforeEach(() => {
  said = [];
  jest.spyOn(console, 'error').mockImplementation((line) => said.push(line));
});
afterEach(cleanUp);

test.each([
  ['redis-server', { 'redis-server': redis('7.0.0'), 'valkey-server': VALKEY }],
  ['redis-server', { 'redis-server': redis('10.2.1') }],
  ['valkey-server', { 'valkey-server': VALKEY }],
  ['valkey-server', { 'redis-server': redis('6.2.14'), 'valkey-server': VALKEY }],
])('takes %s from a PATH with %j', async (expected, scripts) => {
  expect(await findRedisServer(machineWith(scripts))).toBe(expected);
});

test('HOLDLINE_REDIS_SERVER wins, and is not passed over when it is unfit', async () => {
  const env = machineWith({ 'redis-server': redis('7.2.0'), mine: VALKEY, old: redis('6.0.16') });
  expect(await findRedisServer({ ...env, HOLDLINE_REDIS_SERVER: 'mine' })).toBe('mine');
  await expect(findRedisServer({ ...env, HOLDLINE_REDIS_SERVER: 'old' })).rejects.toThrow(/HOLDLINE_REDIS_SERVER/);
});

test('fetches once, from conda-forge alone, however many ask', async () => {
  const env = machineWith({ conda: condaThatInstalls(VALKEY) });
  const found = await Promise.all([findRedisServer(env), findRedisServer(env)]);
  found.push(await findRedisServer(env));

  expect(new Set(found)).toEqual(new Set([join(env.XDG_CACHE_HOME, 'holdline/redis/bin/redis-server')]));
  expect(readFileSync(join(env.PATH, 'conda.log'), 'utf8').trim().split('\n')).toEqual([
    expect.stringContaining('--override-channels --channel conda-forge valkey-server'),
  ]);
});

test('goes on to the next manager after a failure or an old Redis, and says why', async () => {
  const env = machineWith({
    'apt-get': manager('echo "no network" >&2; exit 100'),
    micromamba: condaThatInstalls(redis('6.0.16')),
    conda: condaThatInstalls(VALKEY),
  });
  expect(await findRedisServer(env)).toContain(env.XDG_CACHE_HOME);
  expect(said.join('\n')).toMatch(/no network.*older than 7\.0/s);
});

test.each([
  ['brew', 'brew install valkey'],
  ['apt-get', 'sudo apt-get install redis-server'],
])('where nothing can be fetched, gives the command for %s', async (name, command) => {
  await expect(findRedisServer(machineWith({ [name]: manager('exit 1') }))).rejects.toThrow(command);
});
