import type { IncomingMessage } from 'node:http';
import type { RequestHandler, Response } from 'express';
import { Refusal } from '../errors.ts';
import { secretLookup } from '../secrets.ts';

export type Access = 'read' | 'write';

interface Keys {
  apiKeys: string[];
  readKeys: string[];
}

export function headerKeys({ headers }: IncomingMessage): (string | undefined)[] {
  return [/^bearer +(.+)/i.exec(headers.authorization ?? '')?.[1], headers['x-api-key'] as string | undefined];
}

/** Gives the most that any of some keys allows. */
export function accessLookup({ apiKeys, readKeys }: Keys): (given: (string | undefined)[]) => Access | undefined {
  const accessOf = secretLookup([
    ...readKeys.map((key): [string, Access] => [key, 'read']),
    ...apiKeys.map((key): [string, Access] => [key, 'write']),
  ]);
  return (given) => {
    const all = given.map((key) => key && accessOf(key));
    return all.includes('write') ? 'write' : all.find((access) => access === 'read');
  };
}

/** Refuses a change to one who may only read. */
export function admit(access: Access, { method }: IncomingMessage, response: Response): void {
  if (access === 'write') return;
  response.locals.hasReadKey = true;
  if (method === 'GET' || method === 'HEAD') return;
  throw new Refusal(403, 'read_only_key', 'This key can only read. Use HOLDLINE_API_KEY to change anything.');
}

/** Lets a request through if it has an API key, or a read key and only reads. */
export function requireKey(keys: Keys): RequestHandler {
  const accessOf = accessLookup(keys);
  return (request, response, next) => {
    const access = accessOf(headerKeys(request));
    if (!access) {
      response.setHeader('www-authenticate', 'Bearer');
      const how = '"Authorization: Bearer KEY" or "X-API-Key: KEY"';
      throw new Refusal(401, 'unauthorized', `The API key is missing or wrong. Send it as ${how}.`);
    }
    admit(access, request, response);
    next();
  };
}

/** For a request that has been admitted. */
export function hasReadKey(response: Response): boolean {
  return response.locals.hasReadKey === true;
}
