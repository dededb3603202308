import type { Server } from 'node:http';
import { answerErrors, Refusal, StartupError } from '@holdline/core';
import { mountIngress } from '@holdline/ingress';
import { type Config, type Context, openContext, readConfig } from '@holdline/operations';
import { readProxies, startTracer, Worker } from '@holdline/worker';
import express, { type Express } from 'express';
import { closeServer, drainWorker } from './drain.ts';
import { fitFileLimit } from './file-limit.ts';
import { answerWhileStarting, mountHealth } from './health.ts';
import { createHttpServer, isOnEveryAddress, listen } from './http-server.ts';
import { aborted, StopSignals } from './stop-signals.ts';
import { tuneCollector, tuneCompiler } from './v8.ts';

const ROLES = ['ingress', 'worker', 'dashboard'];

export interface ServeOptions {
  /** Comma-separated. */
  roles: string;
  env: NodeJS.ProcessEnv;
  onReady?(url: string): void;
}

function readRoles(text: string): string[] {
  const roles = text.split(',').map((role) => role.trim().toLowerCase());
  const unknown = roles.find((role) => !ROLES.includes(role));
  if (unknown !== undefined) throw new StartupError(`"${unknown}" is not a role. Use any of ${ROLES.join(', ')}.`);
  return roles;
}

async function mountRoles(app: Express, roles: string[], context: Context, worker?: Worker): Promise<void> {
  if (roles.includes('ingress')) mountIngress(app, context);
  // Loaded on demand, so that the other roles do without Bull Board.
  if (roles.includes('dashboard'))
    (await import('@holdline/dashboard')).mountDashboard(app, context, roles.includes('ingress'));
  mountHealth(app, context, worker);
  app.use(() => {
    const hint = roles.includes('ingress')
      ? '/openapi.json lists the API'
      : 'This process does not have the ingress role';
    throw new Refusal(404, 'not_found', `There is nothing at this path. ${hint}.`);
  });
  app.use(answerErrors(context.logger));
}

function assertReachable(server: Server, { host, publicUrl }: Config): void {
  if (publicUrl || !isOnEveryAddress(server)) return;
  throw new StartupError(
    `HOST is ${host}, which no one can send a signal to. Set HOLDLINE_PUBLIC_URL to the URL at which callers reach Holdline.`,
  );
}

/** Runs until SIGINT or SIGTERM, and resolves when it has stopped. The caller ends the process. */
export async function serve(options: ServeOptions): Promise<void> {
  const roles = readRoles(options.roles);
  const config = readConfig(options.env);
  // Refuses a bad proxy now, and not only once Redis has answered.
  readProxies(options.env);
  tuneCollector();
  tuneCompiler();
  const { stopping, hurrying } = new StopSignals();
  const app = express().disable('x-powered-by');
  const server = createHttpServer(app).on('request', answerWhileStarting);
  fitFileLimit(server, config, roles.includes('worker'));
  const url = await listen(server, config.host, config.port);
  let context: Context | undefined;
  try {
    if (roles.includes('ingress')) assertReachable(server, config);
    context = await Promise.race([openContext(config, url, stopping), aborted(stopping).then(() => undefined)]);
    if (!context) return;

    const worker = roles.includes('worker') ? new Worker(context, await startTracer(context.logger)) : undefined;
    await mountRoles(app, roles, context, worker);
    const superseded = context.superseded.then((error) => Promise.reject(error));
    await Promise.race([worker?.start(), aborted(stopping), superseded]);
    server.off('request', answerWhileStarting).on('request', app);
    context.logger.info({ url, roles }, 'Holdline is ready');
    options.onReady?.(url);

    await Promise.race([aborted(stopping), superseded]);
    // The server stays open meanwhile, because a target may send its signal before it answers.
    if (worker) await drainWorker(worker, context, hurrying);
  } finally {
    await closeServer(server);
    context?.close();
  }
}
