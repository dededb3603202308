import { HoldlineError } from '@holdline/client';
import { connect } from '../client.ts';
import { present } from '../output/json.ts';
import type { OutputOptions } from '../output/print.ts';
import { printGrid } from '../output/table.ts';
import { type Check, checkSystem } from './checks.ts';

export async function doctor(options: OutputOptions): Promise<void> {
  const checks = await connect().system.get().then(checkSystem, unreachable);
  const ok = checks.every(({ level }) => level !== 'fail');
  present(options, { ok, checks }, () => printGrid(checks.map(({ level, name, detail }) => [level, name, detail])));
  if (!ok) process.exitCode = 1;
}

function unreachable(error: unknown): Check[] {
  if (!(error instanceof HoldlineError)) throw error;
  return [{ name: error.status === 503 ? 'Redis' : 'API', level: 'fail', detail: error.message }];
}
