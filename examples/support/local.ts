import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Holdline } from '@holdline/client';
import getPort from 'get-port';
import { type LocalConnection, readLocalConnection } from '../../apps/cli/src/ops/connection.ts';

const BIN = fileURLToPath(new URL('../../bin/holdline.js', import.meta.url));

/** The `holdline local` of this folder, if it is running. */
export async function findLocal(): Promise<LocalConnection | undefined> {
  const local = readLocalConnection(process.env);
  if (!local) return undefined;
  const holdline = new Holdline({ baseUrl: local.url, apiKey: local.apiKey, maxRetries: 0, timeout: 3 });
  return holdline.system.get().then(
    () => local,
    () => undefined,
  );
}

/** Starts one in a temporary folder, where `findLocal` then looks. Returns how to stop and remove it. */
export async function startTemporaryLocal(): Promise<() => Promise<void>> {
  const folder = mkdtempSync(join(tmpdir(), 'holdline-demo-'));
  process.env.HOLDLINE_DATA_DIR = folder;
  const env = { ...process.env, HOST: '127.0.0.1', PORT: `${await getPort()}`, REDIS_URL: '', HOLDLINE_PUBLIC_URL: '' };
  const local = spawn(process.execPath, [BIN, 'local'], { env, stdio: ['ignore', 'ignore', 'inherit'] });
  const ended = once(local, 'close').then(() => rmSync(folder, { recursive: true, force: true }));
  while (!(await findLocal())) {
    if (local.exitCode !== null || local.signalCode) throw new Error('holdline local did not start; see above.');
    await pause(100);
  }
  return () => {
    local.kill();
    return ended;
  };
}
