import { hash } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { Refusal } from '@holdline/core';

const WINDOW_MS = 60_000;
const MOST_FOR_A_CLIENT = 10;
/** Behind a proxy all clients share a socket's address, and one that is not behind a proxy can claim to be any. */
const MOST_FOR_AN_ADDRESS = 100;
const MOST_TRACKED = 10_000;

function limitsFor({ socket, headers }: IncomingMessage): [name: string, most: number][] {
  const client = `${headers['x-forwarded-for'] ?? ''}`.split(',').at(-1)?.trim().slice(0, 50);
  return [
    [`${socket.remoteAddress} ${client}`, MOST_FOR_A_CLIENT],
    [`${socket.remoteAddress}`, MOST_FOR_AN_ADDRESS],
  ];
}

/** Slows the guessing of keys. It counts different keys, so a script that repeats an old one locks nobody out. */
export class Brake {
  private readonly guesses = new Map<string, { until: number; keys: Set<string> }>();

  /** Also refuses a right key, or the refusal would tell which guess was right. */
  assertMayTry(request: IncomingMessage): void {
    for (const [name, most] of limitsFor(request)) {
      const { until = 0, keys } = this.guesses.get(name) ?? {};
      const seconds = Math.ceil((until - performance.now()) / 1000);
      if (seconds > 0 && (keys?.size ?? 0) >= most) {
        throw new Refusal(429, 'too_many_tries', `Too many wrong keys were tried. Try again in ${seconds} s.`, seconds);
      }
    }
  }

  noteWrong(request: IncomingMessage, key: string): void {
    const now = performance.now();
    for (const [name, { until }] of this.guesses) {
      if (until > now && this.guesses.size < MOST_TRACKED) break;
      this.guesses.delete(name);
    }
    for (const [name] of limitsFor(request)) {
      this.guesses.getOrInsert(name, { until: now + WINDOW_MS, keys: new Set() }).keys.add(hash('sha1', key));
    }
  }
}
