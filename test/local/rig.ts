import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { Redis } from 'ioredis';
import { onCleanup, scratchFolder } from '../support/cleanup.ts';
import { type Answer, request } from '../support/http.ts';
import { freePort, launch, type Running } from '../support/processes.ts';
import { BIN } from '../support/service.ts';
import { target } from '../support/target.ts';
import { until } from '../support/wait.ts';

export interface LocalOptions {
  folder?: string;
  env?: NodeJS.ProcessEnv;
  command?: [string, ...string[]];
  cwd?: string;
  limitMs?: number;
}

export interface Connection {
  url: string;
  apiKey: string;
  signingSecret: string;
  api(method: string, path: string, body?: unknown): Promise<Answer>;
}

export interface Local extends Connection {
  folder: string;
  process: Running;
}

/** No setting of the machine that runs the tests may reach the process. */
export async function localSettings(folder: string): Promise<NodeJS.ProcessEnv> {
  const unset = { HOST: undefined, REDIS_URL: undefined, HOLDLINE_API_KEY: undefined };
  return { ...unset, HOLDLINE_DATA_DIR: folder, PORT: `${await freePort()}` };
}

export async function launchLocal(folder: string, { env, command, cwd }: LocalOptions = {}): Promise<Running> {
  const [program, ...args] = command ?? [process.execPath, BIN, 'local'];
  const running = launch(program, args, { ...(await localSettings(folder)), ...env }, cwd);
  // Under npm, `kill -9` would reach npm alone and leave the service running.
  if (command) onCleanup(() => stop(running));
  return running;
}

export async function startLocal(options: LocalOptions = {}): Promise<Local> {
  const folder = options.folder ?? join(scratchFolder(), 'data');
  const running = await launchLocal(folder, options);
  await until(
    () => `the welcome; it printed: ${running.output()}`,
    () => {
      if (running.child.exitCode !== null) throw new Error(`It exited, having printed: ${running.output()}`);
      return running.output().includes('Run a first task');
    },
    options.limitMs ?? 40_000,
  );
  return { ...connectionIn(folder), folder, process: running };
}

export function stop(running: Running): Promise<number | null> {
  running.signal('SIGTERM');
  return running.exited;
}

export function connectionIn(folder: string): Connection {
  const saved = JSON.parse(readFileSync(join(folder, 'local.json'), 'utf8'));
  const headers = { authorization: `Bearer ${saved.apiKey}` };
  return { ...saved, api: (method, path, body) => request(method, saved.url + path, body, headers) };
}

/** Creates a task for a target on loopback, and gives the status that it ends with. */
export async function runTask({ api }: Pick<Connection, 'api'>): Promise<string | undefined> {
  return (await api('POST', '/v1/tasks?wait=30', { targetUrl: (await target()).url })).json.task?.status;
}

export async function ownRedis(
  folder: string,
): Promise<{ client: Redis; pid: number; port: number; password: string }> {
  const configuration = readFileSync(join(folder, 'redis/redis.conf'), 'utf8');
  const [, port = '', password = ''] = /^port (\d+)\nrequirepass (\w+)$/m.exec(configuration) ?? [];
  const client = new Redis(Number(port), '127.0.0.1', { password, retryStrategy: () => null, disconnectTimeout: 0 }).on(
    'error',
    () => {},
  );
  onCleanup(() => client.disconnect());
  const pid = Number(/process_id:(\d+)/.exec(await client.info('server'))?.[1]);
  return { client, pid, port: Number(port), password };
}

/** A folder of shell scripts, by name. */
export function programs(scripts: Record<string, string>): string {
  const folder = scratchFolder();
  for (const [name, script] of Object.entries(scripts)) {
    writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }
  return folder;
}

/** The settings of a machine with no Redis, an empty cache, and none of the named programs. */
export function withoutRedis(...alsoMissing: string[]): NodeJS.ProcessEnv {
  const missing = ['redis-server', 'valkey-server', ...alsoMissing].map((name) => [name, 'exit 127']);
  return {
    PATH: programs(Object.fromEntries(missing)) + delimiter + process.env.PATH,
    XDG_CACHE_HOME: join(scratchFolder(), 'a cache'),
    HOLDLINE_REDIS_SERVER: undefined,
  };
}
