import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const cleanups: (() => unknown)[] = [];

export function onCleanup(cleanup: () => unknown): void {
  cleanups.push(cleanup);
}

/** Stops all that was started, newest first. Call it in `afterAll` or `afterEach`. */
export async function cleanUp(): Promise<void> {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
}

export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'holdline-test-'));
  onCleanup(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}
