import type { ProxiedRedis } from './cluster.ts';
import { freePort } from './processes.ts';
import { FaultProxy } from './proxy.ts';
import { startRedis } from './redis.ts';
import { times, until } from './wait.ts';

/** A master sends its copy at once, and a replica whose link is half open soon makes another. */
export const REPLICATING = [
  '--repl-diskless-sync-delay',
  '0',
  '--repl-timeout',
  '8',
  '--repl-ping-replica-period',
  '1',
];

/** Starts replicas, which announce their proxies' ports. Gives the master, then them. */
export async function addReplicas(master: ProxiedRedis, count: number): Promise<ProxiedRedis[]> {
  await master.redis.client.config('SET', 'repl-diskless-sync-delay', '0');
  await master.redis.client.config('SET', 'repl-ping-replica-period', '1');
  const start = async (): Promise<ProxiedRedis> => {
    const port = await freePort();
    const redis = await startRedis(...REPLICATING, ...announcing(port));
    await redis.client.replicaof('127.0.0.1', master.proxy.port);
    await redis.client.config('REWRITE');
    return { redis, proxy: await FaultProxy.start(redis, port) };
  };
  const nodes = [master, ...(await Promise.all(times(count, start)))];
  await replicasInStep(nodes);
  return nodes;
}

const announcing = (port: number): string[] => [
  '--replica-announce-ip',
  '127.0.0.1',
  '--replica-announce-port',
  `${port}`,
];

/** A master that announces its proxy's port too, for when it has become a replica, and its replicas. */
export async function startReplicated(replicas: number): Promise<ProxiedRedis[]> {
  const port = await freePort();
  const redis = await startRedis(...REPLICATING, ...announcing(port));
  return addReplicas({ redis, proxy: await FaultProxy.start(redis, port) }, replicas);
}

/** Waits until one of the nodes is a master with all the others as its replicas, and gives that one. */
export function replicasInStep<Node extends ProxiedRedis>(nodes: Node[]): Promise<Node> {
  let reports: string[] = [];
  const findMaster = async (): Promise<Node | undefined> => {
    reports = await Promise.all(nodes.map(({ redis }) => redis.client.info('replication')));
    const index = reports.findIndex((report) => report.includes('role:master'));
    const inStep = reports[index]?.match(/state=online,offset=[1-9]\d*,lag=[01]\b/g)?.length ?? 0;
    const linked = reports.filter((report) => report.includes('master_link_status:up')).length;
    return inStep === nodes.length - 1 && linked === inStep ? nodes[index] : undefined;
  };
  return until(() => `the replicas to be in step: ${reports}`, findMaster, 300_000);
}
