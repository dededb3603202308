import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  type ChartConfiguration,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
} from 'chart.js';
import type { ChartData } from './chart-data.ts';

Chart.register(
  BarController,
  BarElement,
  CategoryScale,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
);

const drawn = new Map<HTMLElement, { chart: Chart; from?: string }>();

function colour(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--bs-${name}`);
}

function configuration({ times, lines, isBars, levels }: ChartData): ChartConfiguration {
  const datasets = lines.map(({ label, tone, values }) => ({
    label,
    data: values,
    borderColor: colour(tone),
    backgroundColor: colour(tone),
    borderWidth: isBars ? 0 : 2,
    stepped: Boolean(levels),
    // A value with no neighbour makes no line.
    pointRadius: values.map((_, index) => ((values[index - 1] ?? values[index + 1] ?? null) === null ? 3 : 0)),
  }));
  const [color, grid] = [colour('secondary-color'), { color: colour('border-color-translucent') }];
  const ticks = levels
    ? { callback: (value: unknown) => levels[Number(value)], stepSize: 1 }
    : { precision: 0, maxTicksLimit: 5 };
  return {
    type: isBars ? 'bar' : 'line',
    data: { labels: times.map((time) => `${new Date(time).toISOString().slice(11, 16)} UTC`), datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: 'index', intersect: false },
      plugins: { legend: { position: 'bottom', labels: { boxWidth: 12, color } } },
      scales: {
        x: { stacked: isBars, grid: { display: false }, ticks: { color, maxRotation: 0, maxTicksLimit: 4 } },
        y: { stacked: isBars, grid, min: 0, suggestedMax: levels ? levels.length - 1 : 1, ticks: { color, ...ticks } },
      },
    },
  };
}

/** Draws those that are new or have changed, and lets go of those that have left the page. */
export function drawCharts(holders: HTMLElement[]): void {
  for (const [holder, { chart }] of drawn) if (!holders.includes(holder) && drawn.delete(holder)) chart.destroy();
  for (const holder of holders) {
    const [old, from] = [drawn.get(holder), `${document.documentElement.dataset.bsTheme} ${holder.dataset.chart}`];
    if (old?.from === from) continue;
    const wanted = configuration(JSON.parse(holder.dataset.chart as string));
    const chart = old?.chart ?? new Chart(holder.appendChild(document.createElement('canvas')), wanted);
    if (old) Object.assign(chart, { data: wanted.data, options: wanted.options }).update();
    drawn.set(holder, { chart, from });
  }
}
