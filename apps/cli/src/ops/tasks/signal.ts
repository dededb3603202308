import type { Signal } from '@holdline/client';
import { connect, EXACT } from '../client.ts';
import { present } from '../output/json.ts';
import { type OutputOptions, print } from '../output/print.ts';
import { jsonOption } from '../read-text.ts';

interface SignalOptions extends OutputOptions {
  status?: Signal['status'];
  result?: string;
  error?: string;
}

export async function signalTask(id: string, options: SignalOptions): Promise<void> {
  const { error, status = error === undefined ? 'completed' : 'failed' } = options;
  const result = await jsonOption('--result', options.result);
  const task = await connect(EXACT).tasks.signal(id, { status, result, error });
  present(options, task, () => print(`Task ${task.id} is ${task.status}.`));
}
