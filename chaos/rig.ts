import { type ProxiedRedis, startCluster, startProxiedRedis } from '../test/support/cluster.ts';
import { type Service, startService } from '../test/support/service.ts';

export const TOPOLOGIES = ['single', 'cluster'] as const;
export type Topology = (typeof TOPOLOGIES)[number];

const CLUSTER_SHARDS = 3;

/** The processes under test. The one with both roles also starts the calls of its own creates in the same batch. */
export interface Rig {
  nodes: ProxiedRedis[];
  services: Record<'ingress' | 'worker' | 'ingress,worker', Service>;
}

export async function startRig(topology: Topology, extraEnv: NodeJS.ProcessEnv): Promise<Rig> {
  const nodes = topology === 'cluster' ? (await startCluster()).nodes : [await startProxiedRedis()];
  const url = nodes.map(({ proxy }) => proxy.url).join();
  const shards = topology === 'cluster' ? CLUSTER_SHARDS : 1;
  const env = { HOLDLINE_SHARDS: `${shards}`, HOLDLINE_LOG_LEVEL: 'error', ...extraEnv };
  const start = (role: string): Promise<Service> => startService({ url }, { role, env });
  const [ingress, worker, both] = await Promise.all([start('ingress'), start('worker'), start('ingress,worker')]);
  return { nodes, services: { ingress, worker, 'ingress,worker': both } };
}
