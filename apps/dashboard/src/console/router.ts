// Serves pages and their actions. It all works with no script. With one, a form is sent in the background, so that what
// was typed, secrets included, stays in the browser when it is refused.
import { excerpt, hasReadKey, invalid, Refusal, refusalFor, sendJson, untilSent } from '@holdline/core';
import type { Context } from '@holdline/operations';
import {
  type ErrorRequestHandler,
  type Request,
  type RequestHandler,
  type Response,
  Router,
  urlencoded,
} from 'express';
import { cookieIn, cookieOptions, isFromBrowser } from '../access/sign-in.ts';
import { BASE_PATH } from '../paths.ts';
import { confirmationPage, withParameter } from '../ui/actions.ts';
import { html } from '../ui/html.ts';
import { type Frame, renderPage } from './layout.ts';
import type { Action, Fields, Outcome, Page, Route, View } from './page.ts';
import { Recent } from './recent.ts';

const NOTICE_COOKIE = 'holdline-notice';
const NOTICE_MS = 30_000;
const MAX_NOTICE_LENGTH = 300;
/** A task of the largest size, with every byte escaped. */
const MAX_FORM_BYTES = 4 * 2 ** 20;

function isFromScript({ headers }: Request): boolean {
  return headers['x-requested-with'] === 'console';
}

/** A field that was left empty is absent. */
function fieldsIn(given: object = {}): Fields {
  const entries = Object.entries(given).map(([name, value]) => [
    name,
    [value].flat().join('\n').replaceAll('\r\n', '\n'),
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value !== ''));
}

function takeOutcome(request: Request, response: Response): Outcome | undefined {
  const text = isFromScript(request) ? '' : cookieIn(request, NOTICE_COOKIE);
  if (!text) return undefined;
  response.clearCookie(NOTICE_COOKIE, cookieOptions(request));
  const { notice = '', text: linkText = '', to } = Object.fromEntries(new URLSearchParams(text));
  return { notice, link: to?.startsWith(`${BASE_PATH}/`) ? { text: linkText, to } : undefined };
}

function send(response: Response, page: Page, frame: Pick<Frame, 'section' | 'error'> = {}): void {
  const outcome = takeOutcome(response.req, response);
  const access = { canWrite: !hasReadKey(response), hasSession: response.locals.hasSession === true };
  response.send(renderPage(page, { ...frame, ...access, outcome }));
}

/** It goes on with a GET, so that a reload does nothing again. */
function sendOutcome(response: Response, { notice, link, to }: Outcome, back: string): void {
  const value = new URLSearchParams({ notice: excerpt(notice, MAX_NOTICE_LENGTH), ...link });
  response.cookie(NOTICE_COOKIE, `${value}`, { ...cookieOptions(response.req), maxAge: NOTICE_MS });
  if (isFromScript(response.req))
    response
      .status(204)
      .location(to ?? back)
      .end();
  else response.redirect(303, to ?? back);
}

function actionOf({ actions = {} }: Route, name = Object.keys(actions)[0] ?? ''): [string, Action] {
  if (!Object.hasOwn(actions, name)) throw invalid('This page has no such action.');
  return [name, actions[name] as Action];
}

async function pageOf(route: Route, view: View, confirming?: string): Promise<Page> {
  const [name, action] = confirming && view.canWrite ? actionOf(route, confirming) : [];
  return name && action?.confirm ? confirmationPage(view, name, await action.confirm(view)) : route.show(view);
}

export function consoleRouter(routes: Route[], context: Context, hasIngress: boolean): Router {
  const [router, recent, limited] = [Router(), new Recent(), context.forReadKey()];
  const viewOf = ({ originalUrl, params, query }: Request, response: Response): View => {
    const { confirm: _, ...own } = fieldsIn(query);
    return {
      context: limited,
      recent,
      scope: untilSent(response),
      url: withParameter(originalUrl, 'confirm'),
      params: params as Fields,
      query: own,
      canWrite: !hasReadKey(response),
      knowsPublicUrl: hasIngress || context.config.publicUrl !== undefined,
    };
  };

  async function act(route: Route, request: Request, response: Response): Promise<void> {
    const [view, fields] = [viewOf(request, response), fieldsIn(request.body)];
    const [name, action] = actionOf(route, fields.action);
    try {
      const done = await action.run(context, fields, view).finally(() => recent.forget());
      if ('notice' in done) sendOutcome(response, done, view.url);
      else send(response, done, route);
    } catch (error) {
      if (!(error instanceof Refusal && error.status < 500 && (isFromBrowser(request) || isFromScript(request))))
        throw error;
      view.refused = { action: name, fields, message: error.message };
      const page = await route.show(view);
      send(response.status(error.status), page, { ...route, error: view.refused.isShown ? undefined : error.message });
    }
  }

  for (const route of routes) {
    router.get(route.path, async (request, response) =>
      send(response, await pageOf(route, viewOf(request, response), fieldsIn(request.query).confirm), route),
    );
    const { download } = route;
    if (download)
      router.get(`${route.path}/download`, async (request, response) =>
        sendJson(response, 200, await download(viewOf(request, response))),
      );
    if (route.actions) {
      router.post(route.path, urlencoded({ limit: MAX_FORM_BYTES }), (request, response) =>
        act(route, request, response),
      );
    }
  }
  return router;
}

export const refuseUnknownPage: RequestHandler = () => {
  throw new Refusal(404, 'not_found', 'The dashboard has no page at this path.');
};

const TITLES: Record<number, string> = { 404: 'Not found', 503: 'Holdline cannot answer now' };

/** A person gets a page, which after an outage gives way to the one that was asked for. A program gets JSON, as from the API. */
export const showRefusal: ErrorRequestHandler = (error, request, response, next) => {
  const refusal = refusalFor(error);
  if (!refusal || !isFromBrowser(request)) return next(error);
  const isPassing = refusal.status === 503 && request.method === 'GET';
  const message = refusal.code === 'store_unavailable' ? 'Redis is not answering.' : refusal.message;
  const content = html`<p class="alert alert-danger">${message} ${isPassing && 'This page keeps trying.'}</p>`;
  const title = TITLES[refusal.status] ?? 'That did not work';
  send(response.status(refusal.status), { title, content, refresh: isPassing ? undefined : 'never' });
};
