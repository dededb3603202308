// A session is a text that the key of its sign-in has signed, so it holds on every process, and dies with that key.
import { createHmac, randomUUID } from 'node:crypto';
import { type Access, sameSecret } from '@holdline/core';
import type { Engine } from '@holdline/engine';
import type { Config } from './config.ts';

export const SESSION_MS = 12 * 3_600_000;

function sign(key: string, id: string, expiresAt: number): string {
  return `${id}.${expiresAt}.${createHmac('sha256', key).update(`session ${id} ${expiresAt}`).digest('base64url')}`;
}

export class Sessions {
  constructor(
    private readonly engine: Engine,
    private readonly keys: Pick<Config, 'apiKeys' | 'readKeys'>,
  ) {}

  /** For a key that is known to be one of ours. */
  begin(key: string): string {
    return sign(key, randomUUID(), Date.now() + SESSION_MS);
  }

  /** Undefined for one that is forged, has expired or was signed out. */
  async accessOf(session: string): Promise<Access | undefined> {
    const { id, access } = this.verify(session) ?? {};
    return id && !(await this.engine.shards.first.run('checkSession', { id })).result.hasEnded ? access : undefined;
  }

  async end(session: string): Promise<void> {
    const { id } = this.verify(session) ?? {};
    if (id) await this.engine.shards.first.run('checkSession', { id, forMs: SESSION_MS });
  }

  private verify(session: string): { id: string; access: Access } | undefined {
    const [id = '', expiresAt] = session.split('.');
    const isSigner = (key: string): boolean => sameSecret(session, sign(key, id, Number(expiresAt)));
    if (!(Number(expiresAt) > Date.now())) return undefined;
    if (this.keys.apiKeys.some(isSigner)) return { id, access: 'write' };
    return this.keys.readKeys.some(isSigner) ? { id, access: 'read' } : undefined;
  }
}
