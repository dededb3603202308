import { freePort } from './processes.ts';
import { FaultProxy } from './proxy.ts';
import { startRedis, type TestRedis } from './redis.ts';
import { times, until } from './wait.ts';

export const SLOTS = 16_384;

/** A Redis that clients reach through a proxy. */
export interface ProxiedRedis {
  redis: TestRedis;
  proxy: FaultProxy;
}

export interface ClusterNode extends ProxiedRedis {
  busPort: number;
}

export interface TestCluster {
  /** Lists every node. */
  url: string;
  nodes: ClusterNode[];
}

export async function startProxiedRedis(...extraArgs: string[]): Promise<ProxiedRedis> {
  const redis = await startRedis(...extraArgs);
  return { redis, proxy: await FaultProxy.start(redis) };
}

/** A node on its own, with no slots. It announces its proxy's port, so redirected clients go through the proxy too. */
export async function startClusterNode(): Promise<ClusterNode> {
  const [port, busPort] = [await freePort(), await freePort()];
  const settings = {
    enabled: 'yes',
    port: busPort,
    'announce-ip': '127.0.0.1',
    'announce-port': port,
    'announce-bus-port': busPort,
    'require-full-coverage': 'no',
  };
  const args = Object.entries(settings).flatMap(([name, value]) => [`--cluster-${name}`, `${value}`]);
  const redis = await startRedis(...args);
  return { redis, busPort, proxy: await FaultProxy.start(redis, port) };
}

/** Introduces the nodes to each other, and waits until each knows all the others and who has every slot. */
export async function formCluster(nodes: ClusterNode[]): Promise<TestCluster> {
  for (const [index, { redis }] of nodes.entries()) {
    for (const other of nodes.slice(0, index)) {
      await redis.client.call('CLUSTER', 'MEET', '127.0.0.1', other.proxy.port, other.busPort);
    }
  }
  const signs = ['cluster_state:ok', `cluster_slots_ok:${SLOTS}`, `cluster_known_nodes:${nodes.length}`];
  for (const { redis } of nodes) {
    await until('the cluster to form', async () => {
      const info = await redis.client.cluster('INFO');
      return signs.every((sign) => info.includes(sign));
    });
  }
  return { url: nodes.map(({ proxy }) => proxy.url).join(), nodes };
}

/** Masters with equal shares of the slots, and no replicas. */
export async function startCluster(masters = 3): Promise<TestCluster> {
  const nodes = await Promise.all(times(masters, startClusterNode));
  const firstSlot = (index: number): number => Math.round((index * SLOTS) / masters);
  for (const [index, { redis }] of nodes.entries()) {
    await redis.client.call('CLUSTER', 'SET-CONFIG-EPOCH', index + 1);
    await redis.client.call('CLUSTER', 'ADDSLOTSRANGE', firstSlot(index), firstSlot(index + 1) - 1);
  }
  return formCluster(nodes);
}
