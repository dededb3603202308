// The ways in which Redis is run, and how each fails over.
import slotOf from 'cluster-key-slot';
import { shardPrefix } from '../packages/engine/src/keys.ts';
import { moveSlot, type ProxiedRedis, startCluster, startProxiedRedis } from '../test/support/cluster.ts';
import { replicasInStep, startReplicated } from '../test/support/replicas.ts';
import { addSentinels } from '../test/support/sentinel.ts';
import { until } from '../test/support/wait.ts';

const CLUSTER_MASTERS = 3;
const PATIENCE_MS = 300_000;

/** A master and its replicas, in any order. */
export type ReplicaSet = ProxiedRedis[];

export interface Store {
  url: string;
  env: NodeJS.ProcessEnv;
  sets: ReplicaSet[];
  /** Waits until the set has a master with all its replicas, and all who have a say know it. */
  masterOf(set: ReplicaSet): Promise<ProxiedRedis>;
  /** Asks for a planned failover to one of the replicas. */
  failOver?(replica: ProxiedRedis): Promise<unknown>;
  /** Moves a shard's slot to the next master. `choice` is from 0 to 1. */
  moveShard?(choice: number): Promise<void>;
}

async function startSingle(): Promise<Store> {
  const node = await startProxiedRedis();
  return { url: node.proxy.url, env: {}, sets: [[node]], masterOf: async () => node };
}

async function startUnderSentinels(): Promise<Store> {
  const nodes = await startReplicated(2);
  const { url, env, failOver, agreeOn } = await addSentinels(nodes);
  const settled = async (): Promise<ProxiedRedis | false> => {
    const master = await replicasInStep(nodes);
    return (await agreeOn(master)) && master;
  };
  return { url, env, sets: [nodes], failOver, masterOf: () => until('the Sentinels to agree', settled, PATIENCE_MS) };
}

/** What a node knows of each node: its id, whether it has failed, its master and its slots. */
async function viewOf({ redis }: ProxiedRedis): Promise<string> {
  const lines = ((await redis.client.cluster('NODES')) as string).trim().split('\n').sort();
  const fields = lines.map((line) => line.split(' '));
  return fields.map(([id, , flags, master, ...rest]) => [id, flags?.includes('fail'), master, rest.slice(4)]).join();
}

async function startReplicatedCluster(): Promise<Store> {
  const { url, nodes } = await startCluster(CLUSTER_MASTERS, true);
  const sets = nodes
    .slice(0, CLUSTER_MASTERS)
    .map((master, index) => [master, nodes[index + CLUSTER_MASTERS] as ProxiedRedis]);
  const masterOf = async (set: ReplicaSet): Promise<ProxiedRedis> => {
    await replicasInStep(set);
    const agree = async (): Promise<boolean> => new Set(await Promise.all(nodes.map(viewOf))).size === 1;
    await until('the nodes to agree', agree, PATIENCE_MS);
    return replicasInStep(set);
  };
  const owners = sets.map((_, index) => index);
  return {
    url,
    env: { HOLDLINE_SHARDS: `${CLUSTER_MASTERS}` },
    sets,
    masterOf,
    failOver: ({ redis }) => redis.client.call('CLUSTER', 'FAILOVER').catch(() => {}),
    async moveShard(choice) {
      const shard = Math.floor(choice * 1000) % CLUSTER_MASTERS;
      const owner = owners[shard] as number;
      const next = (owner + 1) % CLUSTER_MASTERS;
      const [from, to] = [await masterOf(sets[owner] as ReplicaSet), await masterOf(sets[next] as ReplicaSet)];
      await moveSlot(slotOf(shardPrefix(shard, CLUSTER_MASTERS)), from, to, 100);
      owners[shard] = next;
    },
  };
}

export const TOPOLOGIES = { single: startSingle, sentinel: startUnderSentinels, cluster: startReplicatedCluster };
export type Topology = keyof typeof TOPOLOGIES;
