import type { Redis } from 'ioredis';

export function percentile(values: number[], share: number): number {
  return [...values].sort((a, b) => a - b)[Math.ceil(values.length * share) - 1] ?? Number.NaN;
}

export const median = (values: number[]): number => percentile(values, 0.5);

export async function millisecondsOf(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** The median of several runs, one after another. */
export async function typicalMs(runs: number, work: (run: number) => Promise<unknown>): Promise<number> {
  const samples: number[] = [];
  for (let run = 0; run < runs; run++) samples.push(await millisecondsOf(() => work(run)));
  return median(samples);
}

export async function redisInfo(redis: Redis, field: string): Promise<number> {
  return Number(new RegExp(`^${field}:([\\d.]+)`, 'm').exec(await redis.info())?.[1]);
}

export async function redisCpuSeconds(redis: Redis): Promise<number> {
  return (await redisInfo(redis, 'used_cpu_sys')) + (await redisInfo(redis, 'used_cpu_user'));
}

/** One sample from a Prometheus text. */
export function metric(text: string, name: string): number {
  return Number(new RegExp(`^${name} (.+)`, 'm').exec(text)?.[1]);
}

function show(cell: string | number): string {
  if (typeof cell === 'string') return cell;
  return cell.toLocaleString('en-US', { maximumFractionDigits: cell < 10 ? 2 : cell < 100 ? 1 : 0 });
}

/** In Markdown, as docs/performance.md has it. */
export function printTable(columns: string[], rows: (string | number)[][]): void {
  const lines = [columns, columns.map(() => '---'), ...rows.map((row) => row.map(show))];
  console.log(`${lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n')}\n`);
}
