import type { Context } from '@holdline/operations';
import type { Express } from 'express';
import { refuseCrossSiteWrites, setProtectiveHeaders } from './access/protection.ts';
import { isFromBrowser, signInRouter } from './access/sign-in.ts';
import { boardRouter } from './board/router.ts';
import { serveAssets } from './console/assets.ts';
import { consoleRouter, refuseUnknownPage, showRefusal } from './console/router.ts';
import { ROUTES } from './pages/routes.ts';
import { BASE_PATH } from './paths.ts';

/** The dashboard role: the console, and Bull Board beside it. `hasIngress` if this process also serves the API. */
export function mountDashboard(app: Express, context: Context, hasIngress: boolean): void {
  app.get('/', (request, response, next) => (isFromBrowser(request) ? response.redirect(BASE_PATH) : next()));
  app.use(`${BASE_PATH}/assets`, serveAssets);
  app.use(
    BASE_PATH,
    setProtectiveHeaders,
    refuseCrossSiteWrites(context.config),
    signInRouter(context),
    consoleRouter(ROUTES, context, hasIngress),
    boardRouter(context),
    refuseUnknownPage,
    showRefusal,
  );
}
