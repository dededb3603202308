import { createLogger, Keyring, type Logger, type StartupError, toMs } from '@holdline/core';
import { AddressGuard, Courier, Signer } from '@holdline/delivery';
import {
  Consumers,
  type ConsumersOptions,
  Engine,
  encodeSpec,
  encryptSpec,
  Reencrypter,
  Secrets,
  type TaskRecord,
  type TaskSpec,
} from '@holdline/engine';
import { openHistoryStore } from '@holdline/history';
import { Alerts, checkAlertUrl } from './alerts.ts';
import type { Config } from './config.ts';
import { Destinations } from './destinations.ts';
import { Groups } from './groups.ts';
import { Claim } from './messages/claim.ts';
import { withMessages } from './messages/pool.ts';
import { Metrics } from './metrics.ts';
import { Events } from './providers/events.ts';
import { Providers } from './providers/providers.ts';
import { Tokens } from './providers/tokens.ts';
import { Queues } from './queues.ts';
import { Failures } from './replays/failures.ts';
import { Replays } from './replays/replays.ts';
import { ReplaySender } from './replays/sender.ts';
import { Schedules } from './schedules/schedules.ts';
import { Sessions } from './sessions.ts';
import { Statistics } from './statistics.ts';
import { System } from './system.ts';
import { TaskCommands } from './tasks/commands.ts';
import { TaskCreator } from './tasks/create.ts';
import { decrypting } from './tasks/decrypting-pool.ts';
import { Echoes } from './tasks/echoes.ts';
import { ReadKeyTaskReads } from './tasks/read-key.ts';
import { TaskReads } from './tasks/reads.ts';
import { Trends } from './trends.ts';

/** All that the API, the dashboard and the worker can do, and what they share. None of them reaches the engine itself. */
export interface Context {
  config: Config;
  guard: AddressGuard;
  logger: Logger;
  metrics: Metrics;
  /** The base of signal URLs. */
  publicUrl: string;
  /** Aborts when the process begins to stop. */
  stopping: AbortSignal;
  /** Resolves if the storage format changes under this process, which then writes nothing and must end. */
  superseded: Promise<StartupError>;
  tasks: TaskReads;
  creator: TaskCreator;
  commands: TaskCommands;
  failures: Failures;
  replays: Replays;
  queues: Queues;
  schedules: Schedules;
  groups: Groups;
  destinations: Destinations;
  statistics: Statistics;
  trends: Trends;
  sessions: Sessions;
  system: System;
  providers: Providers;
  tokens: Tokens;
  events: Events;
  reencrypter: Reencrypter;
  /** A spec as it is stored, for a report that changes it. */
  storedSpec(spec: TaskSpec): string;
  /** The same, but showing only what the read key may see. */
  forReadKey(): Context;
  isForReadKey?: true;
  /** Connects a worker's pools to the engine. */
  consumers(worker: Pick<ConsumersOptions, 'pools' | 'callsInFlight'>): Consumers;
  close(): void;
}

/** Waits for Redis. `ownUrl` is where this process listens. */
export async function openContext(config: Config, ownUrl: string, stopping: AbortSignal): Promise<Context> {
  const logger = createLogger(config.logLevel);
  const metrics = new Metrics();
  const guard = new AddressGuard(config.allowTargets);
  if (config.alertUrl) await checkAlertUrl(config.alertUrl, guard);
  let onOtherFormat = (_error: StartupError): void => {};
  const superseded = new Promise<StartupError>((resolve) => {
    onOtherFormat = resolve;
  });
  const keyring = new Keyring(config.encryptionKeys);
  const historyStore = config.historyUrl ? openHistoryStore(config.historyUrl, logger) : undefined;
  const opening = Engine.open({
    ...config,
    historyStore,
    keyring,
    logger,
    onOtherFormat,
    onEndings: (endings) => metrics.countEndings(endings),
  });
  const engine = await Promise.race([opening, superseded.then((error) => Promise.reject(error))]);
  const secrets = new Secrets(engine, keyring);
  const tasks = new TaskReads(engine, keyring, stopping);
  const providers = new Providers(engine, secrets);
  const tokens = new Tokens(secrets, new Courier(guard, new Signer([])), logger);
  const echoes = new Echoes(providers, tokens);
  const commands = new TaskCommands(engine, tasks, echoes);
  const events = new Events(engine, tasks, commands, echoes, config.retention);
  const creator = new TaskCreator(engine, tasks, providers, events, keyring);
  const failures = new Failures(engine);
  const replaySender = new ReplaySender(engine, secrets, failures, tasks, creator, config.publicUrl, logger);
  const statistics = new Statistics(engine, logger);
  const destinations = new Destinations(engine, statistics);
  const alerts = new Alerts(engine, destinations, logger, Boolean(config.alertUrl));
  const [queues, system] = [new Queues(engine), new System(engine)];
  const trends = new Trends(engine, system, statistics, queues);
  const groups = new Groups(engine, keyring, toMs(config.retention));
  const claimOf = (message: TaskRecord): Claim => new Claim(message, engine, events, keyring);
  const context: Context = {
    config,
    guard,
    logger,
    metrics,
    publicUrl: config.publicUrl ?? ownUrl,
    stopping,
    superseded,
    tasks,
    creator,
    failures,
    replays: new Replays(engine, secrets, failures),
    commands,
    providers,
    tokens,
    events,
    queues,
    schedules: new Schedules(engine, keyring),
    groups,
    destinations,
    statistics,
    trends,
    sessions: new Sessions(engine, config),
    system,
    reencrypter: new Reencrypter(engine, secrets, keyring, logger),
    storedSpec: (spec) => encodeSpec(encryptSpec(spec, keyring)),
    forReadKey: () => ({ ...context, tasks: new ReadKeyTaskReads(engine, keyring, stopping), isForReadKey: true }),
    consumers: ({ pools, ...worker }) =>
      new Consumers(engine, {
        ...worker,
        pools: {
          call: decrypting('call', pools.call, keyring, logger),
          webhook: decrypting('webhook', withMessages(pools.webhook, context, claimOf), keyring, logger),
        },
        limits: config.limits,
        retentionMs: toMs(config.retention),
        chores: [alerts.chore, replaySender.chore, events.chore, groups.chore, trends.chore],
        logger,
      }),
    close() {
      engine.close();
      historyStore?.close();
    },
  };
  return context;
}
