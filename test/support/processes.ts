import { type ChildProcess, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';
import { onCleanup } from './cleanup.ts';

export interface Running {
  child: ChildProcess;
  /** The tail of what it has printed, on both streams. */
  output(): string;
  /** Its exit code, or null if a signal ended it. */
  exited: Promise<number | null>;
  signal(name: NodeJS.Signals): void;
  /** `kill -9`, and waits until it is gone. */
  kill(): Promise<void>;
}

export function launch(command: string, args: string[], env: NodeJS.ProcessEnv = {}, cwd?: string): Running {
  const child = spawn(command, args, { cwd, env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'pipe'] });
  let output = '';
  const keep = (chunk: unknown): void => {
    output = (output + chunk).slice(-200_000);
  };
  child.stdout.on('data', keep);
  child.stderr.on('data', keep);
  child.on('error', keep);
  const exited = new Promise<number | null>((resolve) => child.on('close', resolve));
  const kill = async (): Promise<void> => {
    child.kill('SIGKILL');
    // A process that it forked may outlive it and hold the pipes open.
    child.stdout.destroy();
    child.stderr.destroy();
    await exited;
  };
  onCleanup(kill);
  return { child, output: () => output, exited, signal: (name) => child.kill(name), kill };
}

// Each Jest worker counts through a band of its own, so that no two are given a port that neither has bound yet.
const BAND = 2000;
const firstPort = 10_000 + (Number(process.env.JEST_WORKER_ID ?? 0) % 11) * BAND;
let portsGiven = randomInt(BAND);

/** Below the ephemeral range, so that no outgoing connection takes the port while its server restarts. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = firstPort + (portsGiven++ % BAND);
    const server = createServer();
    const free = await new Promise((resolve) => {
      server.once('error', () => resolve(false)).listen(port, '127.0.0.1', () => server.close(() => resolve(true)));
    });
    if (free) return port;
  }
}
