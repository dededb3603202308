import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { Crontab } from './crontab.ts';

const DAY = 86_400_000;
const iso = (time) => new Date(time).toISOString().slice(0, 16);
const zoned = (time, zone) => Temporal.Instant.fromEpochMilliseconds(time).toZonedDateTimeISO(zone);

/** Each zone's changes of clock in these years, which have a skipped day, half-hour gaps and gaps at midnight. */
function* clockChanges() {
  for (const zone of Intl.supportedValuesOf('timeZone')) {
    for (const year of [2011, 2030]) {
      let change = zoned(Date.UTC(year, 0), zone).getTimeZoneTransition('next');
      for (; change?.year === year; change = change.getTimeZoneTransition('next')) yield [zone, change];
    }
  }
}

/** Worked out another way: the first moment at which the clock shows this time or a later one. */
function firstReached(clock, zone) {
  const earlier = clock.toZonedDateTime(zone, { disambiguation: 'earlier' });
  return (earlier.toPlainDateTime().equals(clock) ? earlier : earlier.getTimeZoneTransition('next')).epochMilliseconds;
}

test('a time of day runs once on every day around a change of clocks, in every zone, asked from any moment', () => {
  let count = 0;
  for (const [zone, change] of clockChanges()) {
    for (const minutes of [-61, -45, -15, 0, 15, 45, 60]) {
      const clock = change.toPlainDateTime().add({ minutes });
      const crontab = new Crontab(`${clock.minute} ${clock.hour} * * *`, zone);
      const expected = [-3, -2, -1, 0, 1, 2, 3].map((days) => firstReached(clock.add({ days }), zone));
      for (const offset of [-DAY, -3_600_001, -1_200_000, -1, 0, 1, 1_200_000, 3_599_999, 3_600_000]) {
        const from = change.epochMilliseconds + offset;
        const wanted = [...new Set(expected)].filter((at) => at > from).slice(0, 2);
        if (`${crontab.upcoming(from, 2)}` !== `${wanted}`) {
          expect([zone, crontab.cron, iso(from), crontab.upcoming(from, 2).map(iso)]).toEqual(wanted.map(iso));
        }
        count++;
      }
    }
  }
  expect(count).toBeGreaterThan(20_000);
});

test('an interval keeps its pace through every change of clocks', () => {
  const uneven = [...clockChanges()].filter(([zone, change]) => {
    const runs = new Crontab('*/15 * * * *', zone).upcoming(change.epochMilliseconds - 7_200_000, 16);
    return runs.some((at, index) => index > 0 && at - runs[index - 1] !== 900_000);
  });
  expect(uneven).toEqual([]);
});

test('the last instant up to a time is the one that stepping finds', async () => {
  const crons = fc.constantFrom('*/7 * * * * *', '30 2 * * *', '0 * 2 * * *', '@hourly', '0 0 1 * *');
  const property = fc.property(crons, fc.nat(3 * DAY), fc.nat(3 * DAY), (cron, start, length) => {
    const crontab = new Crontab(cron, 'Europe/Berlin');
    const first = crontab.next(Date.UTC(2030, 2, 29) + start);
    const last = crontab.last(first, first + length);
    expect([crontab.next(last - 1), last <= first + length, crontab.next(last) > first + length]).toEqual([
      last,
      true,
      true,
    ]);
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test.each([
  [' @DAILY ', 'utc', 'UTC', '2030-01-02T00:00'],
  ['0   9 * *\tmon-FRI', 'europe/berlin', 'Europe/Berlin', '2030-01-02T08:00'],
  ['0 9 * * 7', 'America/New York', 'America/New_York', '2030-01-06T14:00'],
  ['0 9 * * Saturday, Sunday', 'Asia/Kolkata', 'Asia/Kolkata', '2030-01-05T03:30'],
  ['0 0/20 12 ? * *', '+02:00', '+02:00', '2030-01-02T10:00'],
  ['0 0 29 2 *', 'UTC', 'UTC', '2032-02-29T00:00'],
])('%j in %s is read', (cron, zone, name, next) => {
  const crontab = Crontab.read(cron, zone);
  expect([crontab.timezone, iso(crontab.next(Date.UTC(2030, 0, 1, 12)))]).toEqual([name, next]);
});

test.each([
  ['0 0 30 2 *', 'UTC', 'never fires'],
  ['* 2 8-14 3 +SUN', 'America/New_York', 'never fires'],
  ['0 9 * *', 'UTC', 'five fields'],
  ['', 'UTC', 'five fields'],
  ['0 0 12 * * ? 2030', 'UTC', 'five fields'],
  ['2030-01-01T00:00:00', 'UTC', 'five fields'],
  ['61 * * * *', 'UTC', 'minute: 61'],
  ['@reboot', 'UTC', 'cannot be read'],
  ['@daily', 'Berlin', '"Europe/Berlin"'],
  ['@daily', 'America/New_Yrok', '"America/New_York"'],
  ['@daily', '2030-01-01T00:00Z', 'did you mean'],
])('%j in %s is refused', (cron, zone, message) => {
  expect(() => Crontab.read(cron, zone)).toThrow(message);
});
