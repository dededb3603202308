import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { Crontab } from './crontab.ts';
import { Plan } from './plan.ts';

const [MINUTE, HOUR] = [60_000, 3_600_000];
const START = Date.parse('2030-10-26T22:00:00.500Z');

/** Plays the engine's part, and that of a worker that runs only in the given spans, in minutes from the start. */
function play(given, spans, takesMs = 0) {
  const settings = {
    cron: '* * * * *',
    timezone: 'Europe/Berlin',
    overlap: 'allow',
    catchUp: 'latest',
    jitterMs: 0,
    ...given,
  };
  const schedule = { name: 'test', settings, after: START };
  const [runs, skipped] = [[], []];
  let dueAt = START;
  for (const [runningSince, end] of spans.map((span) => span.map((minutes) => START + minutes * MINUTE))) {
    for (let now = Math.max(dueAt, runningSince); now < end; now = Math.max(dueAt, now + 1)) {
      if (now - dueAt <= 1000) schedule.attendedAt = now;
      const plan = new Plan(schedule, { now, runningSince });
      const madeAt = runs.at(-1)?.madeAt;
      const isBusy = settings.overlap === 'skip' && now < madeAt + takesMs;
      const step = plan.at === undefined ? plan.idle() : isBusy ? plan.overlapping(madeAt) : plan.make();
      if (step.at) runs.push({ at: step.at, madeAt: now });
      skipped.push(...(step.skipped ?? []));
      Object.assign(schedule, { after: step.after, missedUpTo: step.missedUpTo, attendedAt: now });
      dueAt = step.dueAt;
    }
  }
  return { runs, skipped, after: schedule.after, minutes: runs.map(({ at }) => Math.round((at - START) / MINUTE)) };
}

const GAP = [
  [0, 2.5],
  [6.5, 8.5],
];

test.each([
  ['all', [1, 2, 3, 4, 5, 6, 7, 8]],
  ['latest', [1, 2, 6, 7, 8]],
  ['none', [1, 2, 7, 8]],
])('after a time with no worker, catchUp %s makes %j', (catchUp, minutes) => {
  for (const overlap of ['allow', 'skip']) expect(play({ catchUp, overlap }, GAP, 500).minutes).toEqual(minutes);
});

test('nothing is caught up from more than a day back', () => {
  const away = [[72.5 * 60, 72.6 * 60]];
  expect(play({ cron: '@hourly', catchUp: 'all' }, away).runs).toHaveLength(24);
  expect(play({ cron: '0 12 27 10 *' }, away)).toMatchObject({ runs: [], skipped: [{ skipped: 'missed' }] });
});

test('a task that takes long makes no pile, and catching up behind one comes to an end', () => {
  expect(play({ overlap: 'skip' }, [[0, 7.5]], 2.5 * MINUTE).minutes).toEqual([1, 4, 7]);
  const last = play({ overlap: 'skip', catchUp: 'all' }, [GAP[0], [6.5, 60]], 2.5 * MINUTE).runs.at(-1);
  expect(last.madeAt).toBe(last.at);
});

test('a restart inside the repeated hour makes no second run', () => {
  const spans = [
    [0, 160],
    [190, 200],
    [215, 300],
  ];
  expect(play({ cron: '30 2 * * *', catchUp: 'all' }, spans).minutes).toEqual([150]);
});

test('whenever workers run, each instant is made or skipped exactly once, and none starts early', async () => {
  const settings = fc.record({
    cron: fc.constantFrom('*/10 * * * *', '30 2 * * *', '@hourly', '5,6,7 * * * *'),
    overlap: fc.constantFrom('skip', 'allow'),
    catchUp: fc.constantFrom('all', 'latest', 'none'),
    jitterMs: fc.constantFrom(0, 0, 30_000, HOUR),
  });
  const times = fc.array(fc.nat(400), { minLength: 2, maxLength: 10 });
  const property = fc.property(settings, times, fc.constantFrom(0, 15 * MINUTE), (given, ends, takesMs) => {
    ends.sort((a, b) => a - b);
    const spans = ends.flatMap((start, index) => (index % 2 ? [] : [[start, ends[index + 1] ?? 500]]));
    const { runs, skipped, after } = play(given, spans, takesMs);
    const instants = new Crontab(given.cron, 'Europe/Berlin').upcoming(START, 60).filter((at) => at <= after);
    const covering = (instant) =>
      [...runs, ...skipped].filter(({ at, until = at }) => at <= instant && instant <= until);
    expect(instants.map((instant) => covering(instant).length)).toEqual(instants.map(() => 1));
    expect(runs.filter(({ at, madeAt }) => madeAt < at || !instants.includes(at))).toEqual([]);
    if (given.catchUp === 'all' && given.overlap === 'allow') expect(skipped).toEqual([]);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
