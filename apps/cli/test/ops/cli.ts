import { type ChildProcess, execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Holdline } from '@holdline/client';
import { onCleanup, scratchFolder } from '../../../../test/support/cleanup.ts';
import { startRedis } from '../../../../test/support/redis.ts';
import { BIN, KEY, type Service, startService } from '../../../../test/support/service.ts';

export interface Outcome {
  code: number | null;
  stdout: string;
  stderr: string;
}

export type Cli = (args: string | string[], input?: string | Buffer) => Promise<Outcome> & { child: ChildProcess };

export interface Rig {
  service: Service;
  holdline: Holdline;
  cli: Cli;
}

/** Runs the built command. Arguments given as one string are split at spaces. */
export function cliWith(env: NodeJS.ProcessEnv): Cli {
  return (args, input = '') => {
    const argv = [BIN, ...(typeof args === 'string' ? args.split(' ') : args)];
    const running = promisify(execFile)(process.execPath, argv, { env, maxBuffer: 2 ** 26 });
    const { child } = running;
    onCleanup(() => child.kill('SIGKILL'));
    child.stdin?.end(input);
    const outcome = running
      .catch((error) => error)
      .then(({ stdout, stderr }) => ({ code: child.exitCode, stdout, stderr }));
    return Object.assign(outcome, { child });
  };
}

export async function startRig(): Promise<Rig> {
  const service = await startService(await startRedis());
  return {
    service,
    holdline: new Holdline({ baseUrl: service.url, apiKey: KEY }),
    cli: cliWith({ HOLDLINE_URL: service.url, HOLDLINE_API_KEY: KEY }),
  };
}

export function fileWith(content: string | Buffer): string {
  const file = join(scratchFolder(), 'tasks.jsonl');
  writeFileSync(file, content);
  return file;
}
