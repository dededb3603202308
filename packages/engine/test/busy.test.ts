// A worker with a backlog always has thousands of reports waiting. Its other work must not wait behind them at each step.
import { join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import { pino } from 'pino';
import { cleanUp, onCleanup, scratchFolder } from '../../../test/support/cleanup.ts';
import { times } from '../../../test/support/wait.ts';
import { sqlite } from '../../history/src/dialects/sqlite.ts';
import { sqlStore } from '../../history/src/store.ts';
import { recover } from '../src/consumer/recovery.ts';
import { LEASE, Rig } from './rig.ts';

const WAITING = 5000;
const TASKS = 1000;

afterEach(cleanUp);

/** Does the work while each report that is answered brings another, and gives how many times all of them were answered. */
async function turnsDuring(rig, work) {
  let [answered, isBusy] = [0, true];
  const reporting = times(WAITING, async () => {
    for (; isBusy; answered++) await rig.shard.runEventually('ping', {});
  });
  await work();
  const turns = answered / WAITING;
  isBusy = false;
  await Promise.all(reporting);
  return turns;
}

test.each(['dropped', 'moved to the history'])('settled tasks are %s ahead of the reports', async (fate) => {
  const store = fate === 'dropped' ? undefined : sqlStore(sqlite(join(scratchFolder(), 'history.db')));
  onCleanup(() => store?.close());
  const rig = await Rig.start(undefined, 1, store);
  const ids = await Promise.all(times(TASKS, () => rig.create()));
  await Promise.all(ids.map((id) => rig.run('cancel', { id, nonce: id, view: 'state' })));
  rig.now += 20_000;

  expect(await turnsDuring(rig, () => rig.retain(store ? 60_000 : 10_000))).toBeLessThan(1);
  expect((await rig.run('read', { ids, view: 'state' })).tasks).toEqual([]);
});

test("a lost worker's calls wait behind the reports twice, however many they are", async () => {
  const rig = await Rig.start({ routeConcurrency: TASKS, concurrency: 8000 });
  await Promise.all(times(TASKS, (index) => rig.create({ route: `http://a${index % 10}/work` })));
  const ids = (await rig.claimAll()).map(({ id }) => id);
  const pool = { interrupted: () => ({ status: 'failed', attempt: { outcome: 'interrupted' } }) };
  const context = { kind: 'call', shard: rig.shard, pool, reader: rig.engine.reader, logger: pino({ enabled: false }) };

  expect(await turnsDuring(rig, () => recover(context, { kind: 'call', ...LEASE }))).toBeLessThan(3);
  const { tasks } = await rig.run('read', { ids, view: 'state' });
  expect(tasks.map(({ state }) => state.attempts[0].outcome)).toEqual(Array(TASKS).fill('interrupted'));
});
