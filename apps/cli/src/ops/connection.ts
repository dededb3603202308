import { existsSync, readFileSync } from 'node:fs';
import { newest } from '../credentials.ts';
import { dataFolderOf, localFileIn } from '../local-file.ts';
import { CommandError } from './command-error.ts';

export interface Connection {
  url: string;
  apiKey: string;
}

export interface LocalConnection extends Connection {
  signingSecret: string;
}

/** The environment's settings, filled in from those of `holdline local`. Neither's key goes to the other's URL. */
export function findConnection(env: NodeJS.ProcessEnv): Connection {
  const url = env.HOLDLINE_URL?.trim();
  // On the server's own machine this may list several, during a rotation.
  const apiKey = newest(env.HOLDLINE_API_KEY ?? '');
  if (url && !(/^https?:\/\//i.test(url) && URL.canParse(url))) {
    throw new CommandError('HOLDLINE_URL must be an http or https URL, such as http://127.0.0.1:3000.');
  }
  if (url && apiKey) return { url, apiKey };

  const local = readLocalConnection(env);
  if (local && (!url || url.replace(/\/+$/, '') === local.url) && (!apiKey || apiKey === local.apiKey)) return local;
  if (apiKey) return { url: `http://127.0.0.1:${env.PORT || 3000}`, apiKey };
  throw new CommandError(
    url
      ? 'HOLDLINE_URL is set, so set HOLDLINE_API_KEY too.'
      : 'Set HOLDLINE_URL and HOLDLINE_API_KEY, or run this in the folder where holdline local runs.',
  );
}

/** What `holdline local` wrote at its last start, if it has ever run here. */
export function readLocalConnection(env: NodeJS.ProcessEnv): LocalConnection | undefined {
  const file = localFileIn(dataFolderOf(env));
  if (!existsSync(file)) return undefined;
  try {
    const { url, apiKey, signingSecret } = JSON.parse(readFileSync(file, 'utf8'));
    return { url: url.trim(), apiKey: apiKey.trim(), signingSecret };
  } catch {
    throw new CommandError(`Cannot read a url and an apiKey from ${file}. Starting holdline local writes it again.`);
  }
}
