import { execFileSync } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { TaskRequest } from '@holdline/protocol';
import { scratchFolder } from '../test/support/cleanup.ts';
import type { Certificate } from '../test/support/egress.ts';
import { request } from '../test/support/http.ts';
import { freePort, launch } from '../test/support/processes.ts';
import { startRedis } from '../test/support/redis.ts';
import { startService } from '../test/support/service.ts';
import { until } from '../test/support/wait.ts';

/** A service under test. `name` is unique to a task, for a service that wants the caller to name it. */
export interface Contender {
  title: string;
  port: number;
  /** A peer's repeated calls and webhooks are reported, and do not fail the run. */
  isPeer?: true;
  createPath(task: TaskRequest, name: string): string;
  signalPath(createAnswer: string, name: string): string;
}

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

function succeeds(method: string, url: string, body?: unknown): Promise<true> {
  return until(
    url,
    () =>
      request(method, url, body).then(
        ({ status }) => status < 300,
        () => false,
      ),
    60_000,
  );
}

export function withTaskApi(title: string, port: number): Contender {
  return {
    title,
    port,
    createPath: () => '/v1/tasks',
    signalPath: (answer) => `/v1/signals/${JSON.parse(answer).signalToken}`,
  };
}

async function holdline(env: NodeJS.ProcessEnv, isSplit: boolean): Promise<Contender> {
  const redis = await startRedis();
  if (isSplit) await startService(redis, { role: 'worker', env });
  return withTaskApi('Holdline', (await startService(redis, { role: isSplit ? 'ingress' : undefined, env })).port);
}

async function textbook(env: NodeJS.ProcessEnv): Promise<Contender> {
  const [{ url }, port] = [await startRedis(), await freePort()];
  launch(process.execPath, ['--import', 'tsx', here('peers/textbook.ts')], { ...env, PORT: `${port}`, REDIS_URL: url });
  await succeeds('GET', `http://127.0.0.1:${port}/readyz`);
  return { ...withTaskApi('Textbook BullMQ', port), isPeer: true };
}

function installRestate(): string {
  const folder = here('../node_modules/.cache/holdline-restate');
  cpSync(here('peers/restate'), folder, { recursive: true });
  if (!existsSync(`${folder}/node_modules`))
    execFileSync('npm', ['install', '--ignore-scripts', '--silent', '--prefix', folder]);
  return folder;
}

async function restate(env: NodeJS.ProcessEnv): Promise<Contender> {
  const folder = installRestate();
  const [port, admin, fabric, handler] = [await freePort(), await freePort(), await freePort(), await freePort()];
  const server = `${folder}/node_modules/@restatedev/restate-server-${process.platform}-${process.arch}/bin/restate-server`;
  const onLoopback = ['--bind-ip', '127.0.0.1', '--advertised-host', '127.0.0.1', '--listen-mode', 'tcp'];
  // One partition is its fastest setting on two cores.
  launch(server, [...onLoopback, '--default-num-partitions', '1', '--base-dir', scratchFolder()], {
    RESTATE_DISABLE_TELEMETRY: 'true',
    RESTATE_LOG_FILTER: 'warn',
    RESTATE_BIND_PORT: `${fabric}`,
    RESTATE_INGRESS__BIND_PORT: `${port}`,
    RESTATE_ADMIN__BIND_PORT: `${admin}`,
  });
  launch(process.execPath, [`${folder}/server.js`], { ...env, PORT: `${handler}`, RESTATE_LOGGING: 'ERROR' });
  await succeeds('POST', `http://127.0.0.1:${admin}/deployments`, { uri: `http://127.0.0.1:${handler}` });
  await succeeds('POST', `http://127.0.0.1:${port}/waits/ready/signal`, {});
  return {
    title: 'Restate',
    port,
    isPeer: true,
    createPath: ({ queue, waitForSignal }, name) =>
      `/${waitForSignal ? `waits/${name}` : queue ? `queues/${queue}` : 'tasks'}/run/send`,
    signalPath: (_answer, name) => `/waits/${name}/signal/send`,
  };
}

/** Holdline first. Each has a fresh store that syncs every write. With HTTPS targets it is run as deployed, in two processes. */
export async function startContenders(trusted?: Certificate): Promise<Contender[]> {
  const env = trusted ? { NODE_EXTRA_CA_CERTS: trusted.caFile } : {};
  return [await holdline(env, Boolean(trusted)), await textbook(env), await restate(env)];
}
