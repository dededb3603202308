import { afterEach, expect, test } from '@jest/globals';
import { KINDS } from '../../chaos/kinds.ts';
import { drawUpLedger, wrongs } from '../../chaos/ledger.ts';
import { Load } from '../../chaos/load.ts';
import { cleanUp } from '../support/cleanup.ts';
import { leftoversOfWork } from '../support/leftovers.ts';
import { readiness } from '../support/observe.ts';
import { startRedis } from '../support/redis.ts';
import { addSentinels } from '../support/sentinel.ts';
import { startService } from '../support/service.ts';
import { until } from '../support/wait.ts';

afterEach(cleanUp);

/** Resolves once the replica has all that the master has now, and will get no more. */
async function cutOffReplica({ client }, replica) {
  await client.publish('mark', '');
  const offset = async (of) => Number(/master_repl_offset:(\d+)/.exec(await of.info('replication'))[1]);
  const written = await offset(client);
  await until('the replica to catch up', async () => (await offset(replica.client)) >= written);
  await client.acl('SETUSER', 'default', '-psync', '-sync');
  await client.call('CLIENT', 'KILL', 'TYPE', 'replica');
}

test('when the master dies under load, all roles follow, and only unreplicated tasks are lost', async () => {
  const master = await startRedis();
  const { url, env, replica } = await addSentinels(master);
  const start = (role) => startService({ url }, { role, env });
  const [ingress, ...others] = await Promise.all(['ingress', 'worker', 'dashboard'].map(start));
  const load = await Load.start([ingress], 1, [KINDS.plain, KINDS.flaky, KINDS.queued, KINDS.delayed]);

  await load.add(600);
  await cutOffReplica(master, replica);
  await load.add(200);
  await master.process.kill();
  await load.add(600);
  await load.settle();

  // Work that the new master never heard of is done again, so a call or an ending from before may be repeated.
  const {
    lost,
    'called too often': called = [],
    'ended twice': ended = [],
    ...rest
  } = wrongs(await drawUpLedger(load));
  const ids = load.entries.map(({ id }) => id);
  expect(lost).toEqual(ids.slice(600, 800));
  expect(ids.slice(0, 600)).toEqual(expect.arrayContaining([...called, ...ended, ...(rest['out of order'] ?? [])]));
  expect({ ...rest, 'out of order': undefined }).toEqual({});
  expect(await leftoversOfWork(replica)).toEqual([]);
  for (const service of others) await readiness(service, 200);
}, 120_000);
