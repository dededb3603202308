// The instants of a cron in a time zone. Croner finds the times on a clock that never changes, and this maps them to the
// zone, so the answer depends only on the instant asked from, even inside a changed hour.
import { excerpt, invalid, memoize } from '@holdline/core';
import { Cron } from 'croner';
import { closest } from 'fastest-levenshtein';

/** A cron that only ever names times that its zone skips would be followed for ever. */
const MOST_CLOCK_CHANGES = 400;
const NOT_FIXED = /[*?]|^\d+\//;
const EXAMPLE = 'five fields, or six with seconds first, such as "30 2 * * MON-FRI"';
/** As people say them, where Croner takes only the first three letters. */
const LONG_NAME =
  /\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|april|june|july|august|(?:septem|octo|novem|decem)ber)\b/gi;

const patternOf = memoize((cron: string) => new Cron(cron, { utcOffset: 0, mode: '5-or-6-parts', sloppyRanges: true }));

function offsetOf(time: Temporal.ZonedDateTime): number {
  return time.offsetNanoseconds / 1e6;
}

export class Crontab {
  private readonly pattern: Cron;
  /** It names times of day, rather than an interval: its minutes and its hours have no wildcard. */
  private readonly isFixed: boolean;

  /** For a cron and a zone that `read` has given. */
  constructor(
    readonly cron: string,
    readonly timezone: string,
  ) {
    this.pattern = patternOf(cron);
    this.isFixed =
      cron !== '@hourly' &&
      !cron
        .split(' ')
        .slice(-5, -3)
        .some((field) => NOT_FIXED.test(field));
  }

  /** Takes them as people type them. Throws a Refusal for one that cannot be read, or that never fires. */
  static read(cron: string, timezone: string): Crontab {
    const crontab = new Crontab(readCron(cron), readZone(timezone));
    if (crontab.next(Date.now()) === undefined)
      throw invalid('cron never fires: no day has the date and time that it names.');
    return crontab;
  }

  get description(): string {
    return this.pattern.describe() ?? this.cron;
  }

  /**
   * The first instant after this one. A time of day that is skipped runs at the end of the gap, and one that is repeated
   * runs the first time. An interval keeps its pace through both.
   */
  next(after: number): number | undefined {
    let [from, time] = [after, this.zoned(after)];
    for (let changes = 0; changes < MOST_CLOCK_CHANGES; changes++) {
      const offset = offsetOf(time);
      const onClock = this.pattern.nextRun(new Date(Math.max(from + offset, this.repeatedUpTo(time))))?.getTime();
      const change = time.getTimeZoneTransition('next');
      if (onClock === undefined || !change || onClock - offset < change.epochMilliseconds)
        return onClock && onClock - offset;
      if (this.isFixed && onClock < change.epochMilliseconds + offsetOf(change)) return change.epochMilliseconds;
      [from, time] = [change.epochMilliseconds - 1, change];
    }
    return undefined;
  }

  /** The last instant up to `limit`, given one that is. It bisects, since there may be millions between the two. */
  last(known: number, limit: number): number {
    let [last, high] = [known, limit];
    while (last < high) {
      const middle = Math.floor((last + high) / 2);
      const next = this.next(middle) ?? Infinity;
      if (next <= high) last = next;
      else high = middle;
    }
    return last;
  }

  upcoming(after: number, count: number): number[] {
    const next = count > 0 ? this.next(after) : undefined;
    return next === undefined ? [] : [next, ...this.upcoming(next, count - 1)];
  }

  private zoned(at: number): Temporal.ZonedDateTime {
    return Temporal.Instant.fromEpochMilliseconds(at).toZonedDateTimeISO(this.timezone);
  }

  /** For times of day: the latest time that the clock had shown before its last change. */
  private repeatedUpTo(time: Temporal.ZonedDateTime): number {
    const change = this.isFixed && time.add({ milliseconds: 1 }).getTimeZoneTransition('previous');
    return change ? change.epochMilliseconds - 1 + offsetOf(this.zoned(change.epochMilliseconds - 1)) : -Infinity;
  }
}

function readCron(text: string): string {
  const spaced = text
    .trim()
    .replace(/\s+/g, ' ')
    .replace(/ ?, ?/g, ',')
    .replace(LONG_NAME, (name) => name.slice(0, 3));
  const cron = spaced.startsWith('@') ? spaced.toLowerCase() : spaced;
  const count = cron.split(' ').length;
  // Croner would take a date as a single run.
  if (cron.includes(':') || !(count === 5 || count === 6 || cron.startsWith('@')))
    throw invalid(`cron must be ${EXAMPLE}.`);
  try {
    patternOf(cron);
    return cron;
  } catch (error) {
    const cause = excerpt((error as Error).message.replace(/^CronPattern: |\.$/g, ''), 200);
    throw invalid(`cron cannot be read: ${cause}. Write ${EXAMPLE}.`);
  }
}

/** By its whole name, or by its city. */
function nearestZone(given: string): string {
  const cityOf = (zone: string): string => (given.includes('/') ? zone : zone.slice(zone.lastIndexOf('/') + 1));
  const zones = new Map(
    ['UTC', ...Intl.supportedValuesOf('timeZone')].map((zone) => [cityOf(zone).toLowerCase(), zone]),
  );
  return zones.get(closest(given.toLowerCase(), [...zones.keys()])) as string;
}

function readZone(text: string): string {
  const name = text.replaceAll(' ', '_');
  // Temporal would also take the zone out of a whole time.
  const zone = /^\d/.test(name) ? '' : name;
  try {
    return Temporal.Now.zonedDateTimeISO(zone).timeZoneId;
  } catch {
    throw invalid(`timezone is not a known time zone; did you mean "${nearestZone(name)}"?`);
  }
}
