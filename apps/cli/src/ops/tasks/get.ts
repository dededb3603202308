import { connect, EXACT } from '../client.ts';
import { present } from '../output/json.ts';
import type { OutputOptions } from '../output/print.ts';
import { printTask } from './view.ts';

export async function getTask(id: string, options: OutputOptions): Promise<void> {
  present(options, await connect(EXACT).tasks.get(id), (task) => printTask({ task }));
}
