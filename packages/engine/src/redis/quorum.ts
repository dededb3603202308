// Whether a master still is one. It cannot say so itself: it is the last to hear that it has been replaced.
import type { Redis } from 'ioredis';
import { askOnce, type Options, optionsAt } from './clients.ts';
import { parseInfo, runIdOf } from './connection.ts';
import { type Address, parseAddress } from './urls.ts';

type Fields = Record<string, string | undefined>;

const isMajority = (votes: boolean[]): boolean => votes.filter(Boolean).length > votes.length / 2;

function fieldsOf(flat: string[]): Fields {
  return Object.fromEntries(flat.flatMap((name, index) => (index % 2 ? [] : [[name, flat[index + 1]]])));
}

/** The address of the master that a Sentinel stands by, or null. Undefined if it is cut off from most others, who may know better. */
async function choiceOf(sentinel: Redis, name: string, withinMs: number): Promise<string | null | undefined> {
  const [named, master, others] = await Promise.all([
    sentinel.call('SENTINEL', 'GET-MASTER-ADDR-BY-NAME', name).then((parts) => (parts as string[]).join(':')),
    sentinel.call('SENTINEL', 'MASTER', name).then((flat) => fieldsOf(flat as string[])),
    sentinel.call('SENTINEL', 'SENTINELS', name).then((each) => (each as string[][]).map(fieldsOf)),
  ]);
  const isHeard = (fields: Fields): boolean => Number(fields['last-ok-ping-reply']) < withinMs;
  if (!isMajority([true, ...others.map(isHeard)])) return undefined;
  // The one that leads a failover names the promoted replica, and describes the former master until all replicas follow.
  const hasPromoted = named !== `${master.ip}:${master.port}`;
  // Any further flag says that it is down, or that a failover is under way.
  return hasPromoted || (master.flags === 'master' && isHeard(master)) ? named : null;
}

async function isBackedBySentinels(options: Options, runId: string, withinMs: number): Promise<boolean> {
  const { sentinels, name, sentinelPassword, sentinelCommandTimeout: timeout, tlsFor } = options;
  const shared = { password: sentinelPassword, tlsFor, connectTimeout: timeout, commandTimeout: timeout };
  const choices = await Promise.all(
    (sentinels as Address[]).map((address) =>
      askOnce(optionsAt(address, shared), (sentinel) => choiceOf(sentinel, name as string, withinMs)).catch(
        () => undefined,
      ),
    ),
  );
  const [choice, ...rivals] = new Set(choices.filter((each) => each !== undefined));
  if (!choice || rivals.length > 0) return false;
  // Sentinels list run ids too, but have none for up to ten seconds after a failover.
  return (await askOnce(optionsAt(parseAddress(choice), options), runIdOf)) === runId;
}

/** A master that has been replaced is told so by any other that answers its ping. */
async function isBackedByCluster(master: Redis, withinMs: number): Promise<boolean> {
  const [nodes, [seconds]] = await Promise.all([master.cluster('NODES'), master.time()]);
  const votes = (nodes as string).split('\n').flatMap((line) => {
    const [, , flags = '', , , answeredAt, , , slots] = line.split(' ');
    if (!flags.includes('master') || !slots) return [];
    return flags.includes('myself') || Number(answeredAt) > (Number(seconds) + 1) * 1000 - withinMs;
  });
  return isMajority(votes);
}

/**
 * Whether most of those who could replace this master have been in touch with it within so long, and have not. For a single
 * server only REDIS_URL says which is the master, so the connection must be a new one.
 */
export async function isBackedByQuorum(master: Redis, withinMs: number): Promise<boolean> {
  const info = parseInfo(await master.info());
  const options = master.options as Options;
  if (info.role !== 'master') return false;
  if (options.sentinels) return isBackedBySentinels(options, info.run_id ?? '', withinMs);
  return info.cluster_enabled !== '1' || isBackedByCluster(master, withinMs);
}
