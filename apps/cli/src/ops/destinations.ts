import type { Destination } from '@holdline/client';
import { connect } from './client.ts';
import { number, percent } from './output/format.ts';
import { present } from './output/json.ts';
import { type OutputOptions, print } from './output/print.ts';
import { printTable } from './output/table.ts';

export async function listDestinations(options: OutputOptions): Promise<void> {
  const destinations = await connect().destinations.list();
  destinations.sort((a, b) => failedCalls(b) - failedCalls(a) || b.count - a.count);
  present(options, destinations, printDestinations);
}

function failedCalls({ count, errorRate, timeoutRate }: Destination): number {
  return count * (errorRate + timeoutRate);
}

function printDestinations(destinations: Destination[]): void {
  const milliseconds = (value: number): string => `${number(Math.round(value))}ms`;
  if (destinations.length === 0) print('No calls were made in the last day.');
  else
    printTable(destinations, {
      ROUTE: ({ route }) => route,
      CALLS: ({ count }) => number(count),
      ERRORS: ({ errorRate }) => percent(errorRate),
      TIMEOUTS: ({ timeoutRate }) => percent(timeoutRate),
      P50: ({ p50Ms }) => milliseconds(p50Ms),
      P95: ({ p95Ms }) => milliseconds(p95Ms),
      P99: ({ p99Ms }) => milliseconds(p99Ms),
      'RECOMMENDED TIMEOUT': ({ recommendedTimeout }) => recommendedTimeout && `${recommendedTimeout}s`,
    });
}
