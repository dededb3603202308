import { sendJson } from '@holdline/core';
import { type Context, check, guardUrl } from '@holdline/operations';
import { groupClosing, groupName, groupsQuery } from '@holdline/protocol/schemas';
import type { Request, RequestHandler } from 'express';
import { readObject } from '../body.ts';
import { readQuery } from '../query.ts';

type GroupHandler = RequestHandler<{ name: string }>;

function nameIn({ params }: Request<{ name: string }>): string {
  return check(groupName, params.name, "A group's name");
}

export function listGroups({ groups }: Context): RequestHandler {
  return async (request, response) =>
    sendJson(response, 200, JSON.stringify(await groups.list(readQuery(request, groupsQuery).cursor)));
}

export function getGroup({ groups }: Context): GroupHandler {
  return async (request, response) =>
    sendJson(response, 200, JSON.stringify({ group: await groups.get(nameIn(request)) }));
}

export function closeGroup(context: Context): GroupHandler {
  return async (request, response) => {
    const { onCompleteUrl } = check(groupClosing, (await readObject(request)).value);
    guardUrl(context, 'onCompleteUrl', onCompleteUrl);
    sendJson(response, 200, JSON.stringify({ group: await context.groups.close(nameIn(request), onCompleteUrl) }));
  };
}
