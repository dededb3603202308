import { SingleBar } from 'cli-progress';

/** Draws on standard error, and only on a terminal. With no total it is a counter. */
export function startProgress(label: string, total?: number): SingleBar {
  const bar = new SingleBar({
    format: total === undefined ? `${label} {value}` : `${label} [{bar}] {value}/{total}, {eta_formatted} left`,
    clearOnComplete: true,
    // Otherwise it turns the terminal's wrapping off, and a killed command would leave it so.
    linewrap: true,
  });
  bar.start(total ?? Number.MAX_SAFE_INTEGER, 0);
  return bar;
}

/** Passes the items through, counting them on screen. */
export async function* counting<Item>(label: string, items: AsyncIterable<Item>): AsyncGenerator<Item> {
  const progress = startProgress(label);
  try {
    for await (const item of items) {
      progress.increment();
      yield item;
    }
  } finally {
    progress.stop();
  }
}
