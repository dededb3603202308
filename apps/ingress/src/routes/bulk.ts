import { Refusal, refusalJson, sendJson } from '@holdline/core';
import { actOnTasks, type Context, check } from '@holdline/operations';
import { bulkRequest } from '@holdline/protocol/schemas';
import type { RequestHandler } from 'express';
import { readObject } from '../body.ts';
import { refuseIfStopping } from './create.ts';

export function actInBulk(context: Context): RequestHandler {
  return async (request, response) => {
    const bulk = check(bulkRequest, (await readObject(request)).value);
    refuseIfStopping(context);
    const results = (await actOnTasks(context, bulk)).map((outcome) =>
      outcome instanceof Refusal ? refusalJson(outcome) : JSON.stringify({ id: outcome.id }),
    );
    sendJson(response, 200, `{"results":[${results.join(',')}]}`);
  };
}
