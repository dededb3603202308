import { createBullBoard } from '@bull-board/api';
import type { AfterHook, AppQueue, UIConfig } from '@bull-board/api/typings/app';
import { hasReadKey, invalid } from '@holdline/core';
import type { Context } from '@holdline/operations';
import { type RequestHandler, Router } from 'express';
import { allowInlineStyles } from '../access/protection.ts';
import { BASE_PATH } from '../paths.ts';
import { DEEPEST_OFFSET, TasksAdapter } from './adapter.ts';
import { LINKS, SkinnedExpressAdapter } from './skin.ts';
import { refuseAction } from './unsupported.ts';

const UI_CONFIG: UIConfig = {
  boardTitle: 'Holdline',
  hideDocsLink: true,
  hideRedisDetails: true,
  menu: { width: '210px' },
  miscLinks: LINKS,
};

const offerOnlyReachablePages: AfterHook = ({ route }, result) => {
  const { queues = [] } = route === '/api/queues' ? (result.body as { queues?: AppQueue[] }) : {};
  for (const { pagination } of queues) {
    const pageSize = pagination.range.end - pagination.range.start + 1;
    pagination.pageCount = Math.min(pagination.pageCount, Math.ceil(DEEPEST_OFFSET / pageSize));
  }
  return result;
};

/** Bull Board would answer every error with a 500, a refusal or an absent Redis included. */
function passOn(error: Error): never {
  throw error instanceof URIError ? invalid('activeQueue has a bad percent escape.') : error;
}

function newBoard(context: Context, isReadOnly: boolean): RequestHandler {
  const server = new SkinnedExpressAdapter().setBasePath(BASE_PATH);
  createBullBoard({
    queues: [new TasksAdapter(context, isReadOnly)],
    serverAdapter: server,
    options: { uiConfig: UI_CONFIG, handlerHooks: { after: offerOnlyReachablePages } },
  });
  return server.setErrorHandler(passOn).getRouter().disable('x-powered-by');
}

export function boardRouter(context: Context): Router {
  const [full, withoutButtons] = [newBoard(context, false), newBoard(context, true)];
  const board: RequestHandler = (request, response, next) =>
    (hasReadKey(response) ? withoutButtons : full)(request, response, next);

  // Only these two writes reach Bull Board. Its "retry all", for one, would call `retry` on every failed task at once.
  return Router()
    .get('/{*path}', allowInlineStyles, board)
    .put(['/api/queues/:queue/:id/retry', '/api/queues/:queue/:id/clean'], board)
    .all('/api/{*path}', ({ method }, _response, next) => (method === 'GET' ? next() : refuseAction()));
}
