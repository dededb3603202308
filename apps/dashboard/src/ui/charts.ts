// A chart is sent as its figures. browser/charts.ts draws it.
import type { Sample } from '@holdline/operations';
import type { DestinationDetail } from '@holdline/protocol';
import type { ChartData, Line } from '../../browser/chart-data.ts';
import type { View } from '../console/page.ts';
import { withParameter } from './actions.ts';
import { wholeNumber } from './format.ts';
import { type Html, html } from './html.ts';
import { card } from './parts.ts';

const SPANS = { hour: 60, day: 24 * 60 };

function spanOf({ query }: View): keyof typeof SPANS {
  return query.span === 'day' ? 'day' : 'hour';
}

/** How far back the page's charts go. */
export function minutesShown(view: View): number {
  return SPANS[spanOf(view)];
}

export function spanSwitch(view: View): Html {
  const links = Object.keys(SPANS).map((span) => {
    const isShown = span === spanOf(view);
    return html`<a class="btn btn-sm btn-default ${isShown && 'active'}" aria-current="${`${isShown}`}" href="${withParameter(view.url, 'span', span)}">Last ${span}</a>`;
  });
  return html`<div class="heading"><h2 class="h5">Over time</h2><div class="btn-group">${links}</div></div>`;
}

function chart(title: string, data: ChartData): Html {
  const peakOf = ({ label, values }: Line): string => {
    const peak = Math.max(...values.map((value) => value ?? 0));
    return `${label}: at most ${data.levels?.[peak] ?? wholeNumber(peak)}`;
  };
  const summary = `${title}. ${data.lines.map(peakOf).join('. ')}.`;
  return card(
    title,
    html`<div class="chart" role="img" aria-label="${summary}" data-chart="${JSON.stringify(data)}"></div>`,
  );
}

export function callCharts(view: View, history: Pick<DestinationDetail, 'minutes' | 'hours'>): Html[] {
  const [periods, unit] = spanOf(view) === 'day' ? [history.hours, 'hour'] : [history.minutes, 'minute'];
  const times = periods.map(({ at }) => Date.parse(at));
  return [
    chart(`Calls each ${unit}`, {
      times,
      isBars: true,
      lines: [
        { label: 'Failed', tone: 'danger', values: periods.map(({ failures }) => failures) },
        { label: 'Succeeded', tone: 'success', values: periods.map(({ calls, failures }) => calls - failures) },
      ],
    }),
    chart('Latency', {
      times,
      lines: [{ label: 'p95, in ms', tone: 'primary', values: periods.map(({ p95Ms }) => p95Ms) }],
    }),
  ];
}

/** Each line has its label, its tone, and its value at rest. */
export function trendChart<Name extends string>(
  title: string,
  samples: Sample<Name>[],
  lines: { [Each in Name]?: readonly [label: string, tone: Line['tone'], atRest?: null] },
  levels?: readonly string[],
): Html {
  const lineOf = ([name, line]: [string, unknown]): Line => {
    const [label, tone, atRest = 0] = line as NonNullable<(typeof lines)[Name]>;
    return { label, tone, values: samples.map(({ values }) => values?.[name as Name] ?? atRest) };
  };
  return chart(title, { times: samples.map(({ at }) => at), lines: Object.entries(lines).map(lineOf), levels });
}
