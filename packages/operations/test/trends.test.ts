import { afterAll, expect, test } from '@jest/globals';
import { cleanUp } from '../../../test/support/cleanup.ts';
import { Rig } from '../../engine/test/rig.ts';
import { Destinations } from '../src/destinations.ts';
import { Queues } from '../src/queues.ts';
import { Statistics } from '../src/statistics.ts';
import { System } from '../src/system.ts';
import { Trends } from '../src/trends.ts';

afterAll(cleanUp);

test('backlogs are sampled once a minute, across hours, and nothing is stored while all is at rest', async () => {
  const rig = await Rig.start();
  const [queues, statistics] = [new Queues(rig.engine), new Statistics(rig.engine, console)];
  const [trends, destinations] = [
    new Trends(rig.engine, new System(rig.engine), statistics, queues),
    new Destinations(rig.engine, statistics),
  ];
  rig.now = Math.ceil(rig.now / 3_600_000) * 3_600_000 - 120_000;
  await trends.sample();
  expect(await rig.client.keys('*samples*')).toEqual([]);

  await destinations.pause('http://a/work');
  for (const _ of [1, 2, 3]) {
    rig.now += 60_000;
    await rig.create({ queue: 'a b:c' });
    await trends.sample();
    await rig.create();
    await trends.sample();
  }
  const ofQueue = await trends.ofQueue(await queues.get('a b:c'), 4);
  const ofRoute = await trends.ofDestination(await destinations.describe('http://a/work'), 4);
  expect(ofQueue.map(({ at, values }) => [rig.now - at, values?.length, values?.oldestAge])).toEqual([
    [180_000, undefined, undefined],
    [120_000, 1, 0],
    [60_000, 2, 60],
    [0, 3, 120],
  ]);
  expect(ofRoute.map(({ values }) => values && [values.backlog, values.state, values.limit])).toEqual([
    undefined,
    [1, 3, 0],
    [2, 3, 0],
    [4, 3, 0],
  ]);
});

test('a route is silent from its last answer, for as long as it has calls in flight', async () => {
  const rig = await Rig.start({ routeConcurrency: 2, concurrency: 100 });
  const describe = () => new Destinations(rig.engine, new Statistics(rig.engine, console)).describe('http://a/work');
  for (const _ of [1, 2, 3]) await rig.create();
  const [first] = await rig.claimAll();
  rig.now += 7000;
  expect(await describe()).toMatchObject({ inFlight: 2, waiting: 1, silentFor: 7 });
  await rig.complete(first);
  rig.now += 1000;
  expect(await describe()).toMatchObject({ inFlight: 1, waiting: 1, silentFor: 1 });
});
