import { excerpt } from '@holdline/core';
import ms from 'ms';
import { type Html, html } from './html.ts';

export const { format: wholeNumber } = new Intl.NumberFormat('en-US');
export const { format: percentage } = new Intl.NumberFormat('en-US', { style: 'percent', maximumFractionDigits: 1 });
const { format: threeDigits } = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 3 });

const LONGEST_NAME = 120;

/** As in `1 task` and `40,000 tasks`. */
export function counted(count: number, noun = 'task'): string {
  return `${wholeNumber(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function latency(milliseconds: number): string {
  return milliseconds < 1000 ? `${Math.round(milliseconds)} ms` : `${threeDigits(milliseconds / 1000)} s`;
}

export function roughDuration(milliseconds: number): string {
  return ms(Math.max(Math.round(milliseconds / 1000) * 1000, 1000), { long: true });
}

/** For a list, which links to the whole. */
export function shortened(text: string): string {
  return excerpt(text, LONGEST_NAME);
}

/** What a `datetime-local` field has sent, in UTC, as the API takes it. It shows whole seconds, so the end of a range takes in all of its last. */
export function fromFieldTime(text: string | undefined, isEnd = false): string | undefined {
  const [, minute, seconds = ':00'] = /^(\d{4}-\d\d-\d\dT\d\d:\d\d)(:\d\d)?$/.exec(text ?? '') ?? [];
  return minute ? `${minute}${seconds}${isEnd ? '.999' : ''}Z` : text;
}

export function clockTime(time: number | string, zone = 'UTC'): Html {
  const at = new Date(time);
  const local = Temporal.Instant.fromEpochMilliseconds(at.getTime()).toZonedDateTimeISO(zone);
  const clock = local.toPlainDateTime().toString({ smallestUnit: 'second' }).replace('T', ' ');
  return html`<time datetime="${at.toISOString()}">${clock} ${zone === 'UTC' ? zone : `UTC${local.offset}`}</time>`;
}

/** With how long ago it was, or how far ahead it is. */
export function moment(time: number | string, zone?: string): Html {
  const ahead = new Date(time).getTime() - Date.now();
  const relative = ahead > 0 ? `in ${roughDuration(ahead)}` : `${roughDuration(-ahead)} ago`;
  return html`${clockTime(time, zone)} <small class="text-body-secondary text-nowrap">${relative}</small>`;
}
