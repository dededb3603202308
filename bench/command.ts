import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { BIN, KEY } from '../test/support/service.ts';

/** Runs `holdline` against a service, and discards what it prints. */
export async function runCommand(url: string, ...args: string[]): Promise<void> {
  const env = { ...process.env, HOLDLINE_URL: url, HOLDLINE_API_KEY: KEY };
  const [code] = await once(spawn(process.execPath, [BIN, ...args], { env, stdio: 'ignore' }), 'exit');
  if (code !== 0) throw new Error(`holdline ${args.join(' ')} exited with ${code}`);
}
