import { afterEach, expect, test } from '@jest/globals';
import { KINDS } from '../../chaos/kinds.ts';
import { drawUpLedger, wrongs } from '../../chaos/ledger.ts';
import { Load } from '../../chaos/load.ts';
import { cleanUp } from '../support/cleanup.ts';
import { leftoversOfWork } from '../support/leftovers.ts';
import { logged, readiness } from '../support/observe.ts';
import { startReplicated } from '../support/replicas.ts';
import { addSentinels } from '../support/sentinel.ts';
import { startService } from '../support/service.ts';
import { target } from '../support/target.ts';
import { until } from '../support/wait.ts';

afterEach(cleanUp);

test('a planned failover and then a crash, under load, lose no task and repeat no attempt', async () => {
  const nodes = await startReplicated(2);
  const { url, env, sentinels, failOver } = await addSentinels(nodes);
  const [ingress, worker] = await Promise.all(
    ['ingress', 'worker'].map((role) => startService({ url }, { role, env })),
  );
  const load = await Load.start([ingress], 1, [KINDS.plain, KINDS.flaky, KINDS.queued, KINDS.delayed]);
  const masterAfter = (...former) =>
    until(
      'another master',
      async () => {
        const [, port] = await sentinels[1].client.call('SENTINEL', 'GET-MASTER-ADDR-BY-NAME', 'holdline');
        return nodes.find((node) => node.proxy.port === Number(port) && !former.includes(node));
      },
      60_000,
    );

  await load.add(200);
  await failOver();
  await load.add(600, 3000);
  const second = await masterAfter(nodes[0]);
  await nodes[0].redis.process.kill();
  await until('the other replica to follow', async () =>
    /state=online,offset=[1-9]/.test(await second.redis.client.info()),
  );
  await load.add(200);
  await second.redis.process.kill();
  await load.add(200);
  await load.settle();

  expect(wrongs(await drawUpLedger(load))).toEqual({});
  expect(await leftoversOfWork((await masterAfter(nodes[0], second)).redis)).toEqual([]);
  await readiness(worker, 200);
}, 120_000);

test('a master that has lost its replica goes on alone only once most Sentinels stand by it', async () => {
  const nodes = await startReplicated(1);
  const { url, env, sentinels } = await addSentinels(nodes);
  const service = await startService({ url }, { env });
  const body = { targetUrl: (await target()).url };
  const others = sentinels.slice(1).map(({ process }) => process);

  for (const process of others) process.signal('SIGSTOP');
  await nodes[1].redis.process.kill();
  await logged(service, 'do not confirm');
  expect((await service.api('POST', '/v1/tasks', body)).status).toBe(503);
  for (const process of others) process.signal('SIGCONT');
  await readiness(service, 200);
  expect((await service.run(body)).status).toBe('completed');
});

test('a promoted replica takes nothing while a Sentinel names the former master, and so could demote it', async () => {
  const nodes = await startReplicated(1);
  const { url, env, sentinels } = await addSentinels(nodes);
  const [first, ...others] = sentinels;
  const service = await startService({ url }, { env });
  const body = { targetUrl: (await target()).url };
  const tellOfPromotion = async ({ client }) => {
    await client.call('SENTINEL', 'REMOVE', 'holdline');
    await client.call('SENTINEL', 'MONITOR', 'holdline', '127.0.0.1', nodes[1].proxy.port, 2);
  };

  await nodes[1].redis.client.replicaof('NO', 'ONE');
  await tellOfPromotion(first);
  const scriptsRun = async () => /cmdstat_eval:calls=(\d+)/.exec(await nodes[1].redis.client.info('commandstats'));
  await until('it to be sent batches', async () => (await scriptsRun())?.[1] > 2);
  expect((await service.api('POST', '/v1/tasks', body)).status).toBe(503);
  await Promise.all(others.map(tellOfPromotion));
  await readiness(service, 200);
  expect((await service.run(body)).status).toBe('completed');
});
