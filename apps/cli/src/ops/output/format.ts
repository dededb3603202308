import ms from 'ms';

const WEEKDAYS = ['Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Sun'];

/** Kept, since `toLocaleString` takes thirty times as long. Made on first use, since that would delay every command's start. */
let numberFormat: Intl.NumberFormat | undefined;

export function number(value: number): string {
  numberFormat ??= new Intl.NumberFormat('en-US');
  return numberFormat.format(value);
}

/** As in `1 task` and `40,000 tasks`. */
export function count(amount: number, noun: string): string {
  return `${number(amount)} ${noun}${amount === 1 ? '' : 's'}`;
}

export function duration(seconds: number): string {
  return ms(Math.round(seconds * 1000));
}

export function percent(share: number): string {
  return `${Number((share * 100).toFixed(1))}%`;
}

/** An ISO time without its milliseconds. */
export function time(iso: string): string {
  return iso.replace(/\.\d+Z$/, 'Z');
}

/** As the clocks of a zone show it: `Sun 2030-03-31 03:00:00 +02:00`. */
export function timeIn(zone: string, iso: string): string {
  const local = Temporal.Instant.from(iso).toZonedDateTimeISO(zone);
  const weekday = WEEKDAYS[local.dayOfWeek - 1];
  return `${weekday} ${local.toPlainDate()} ${local.toPlainTime().toString({ smallestUnit: 'second' })} ${local.offset}`;
}

export function shortened(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1).toWellFormed()}…` : text;
}
