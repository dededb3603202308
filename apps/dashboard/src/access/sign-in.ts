// Lets a request on to the rest of the dashboard if it has a session, or a key as HTTP Basic or in a header.
import { type Access, accessLookup, admit, headerKeys, Refusal } from '@holdline/core';
import { type Context, SESSION_MS } from '@holdline/operations';
import { parseCookie } from 'cookie';
import { type CookieOptions, type Request, type Response, Router, urlencoded } from 'express';
import { renderDocument } from '../console/layout.ts';
import { BASE_PATH, pathTo } from '../paths.ts';
import { html } from '../ui/html.ts';
import { Brake } from './brake.ts';

const COOKIE = 'holdline-session';
const OWN_PAGE = new RegExp(`^${BASE_PATH}(?:[/?][!-~]*)?$`);

/** Whether a person is opening a page. */
export function isFromBrowser({ headers }: Request): boolean {
  return headers.accept?.includes('text/html') ?? false;
}

/** Lax, so that a link in an alert opens signed in. A write from another site is refused before it gets here. */
export function cookieOptions({ headers }: Request): CookieOptions {
  const secure = headers.origin?.startsWith('https:') || headers['x-forwarded-proto']?.includes('https');
  return { httpOnly: true, sameSite: 'lax', path: BASE_PATH, secure: Boolean(secure) };
}

export function cookieIn({ headers }: Request, name: string): string {
  return parseCookie(headers.cookie ?? '')[name] ?? '';
}

function basicPassword({ headers }: Request): string | undefined {
  const credentials = Buffer.from(/^basic +(.+)/i.exec(headers.authorization ?? '')?.[1] ?? '', 'base64').toString();
  return /:(.*)/s.exec(credentials)?.[1];
}

function nextPage({ query: { next } }: Request): string {
  return typeof next === 'string' && OWN_PAGE.test(next) ? next : BASE_PATH;
}

function signInPage({ query }: Request, error?: string): string {
  const body = html`
    <main class="sign-in">
      <h1 class="h3">Sign in to Holdline</h1>
      ${'out' in query && !error && html`<p class="alert alert-success" role="status">You are signed out.</p>`}
      <form method="post" data-plain>
        <label class="form-label" for="key">API key</label>
        <input class="form-control ${error && 'is-invalid'}" id="key" name="key" type="password" autocomplete="current-password"
          aria-describedby="key-error key-hint" ${error && html`aria-invalid="true"`} required autofocus>
        <div class="invalid-feedback" id="key-error" role="alert">${error}</div>
        <p class="form-text" id="key-hint">
          It is <code>HOLDLINE_API_KEY</code>, and <code>holdline local</code> keeps it in <code>.holdline/local.json</code>.
          With the read key you can see everything and change nothing.
        </p>
        <button class="btn btn-primary w-100">Sign in</button>
      </form>
    </main>`;
  return renderDocument('Sign in', body);
}

function askForKey(request: Request, response: Response): void {
  if (isFromBrowser(request)) {
    const next = request.method === 'GET' && request.originalUrl !== BASE_PATH ? request.originalUrl : undefined;
    response.redirect(303, pathTo('sign-in', { next }));
    return;
  }
  // A page's own script is not asked for Basic, which would make the browser prompt for it.
  response.setHeader(
    'www-authenticate',
    request.headers.referer ? 'Bearer' : 'Basic realm="Holdline", charset="UTF-8"',
  );
  const message = 'The API key is missing or wrong. Sign in, or send it as the password, with any user name.';
  throw new Refusal(401, 'unauthorized', message);
}

export function signInRouter({ config, sessions }: Context): Router {
  const [lookUp, brake] = [accessLookup(config), new Brake()];

  function accessOfKeys(request: Request, keys: string[]): Access | undefined {
    if (keys.length === 0) return undefined;
    brake.assertMayTry(request);
    const access = lookUp(keys);
    for (const key of keys) if (!lookUp([key])) brake.noteWrong(request, key);
    return access;
  }

  function signIn(request: Request, response: Response): void {
    const key = `${request.body?.key ?? ''}`.trim();
    if (!accessOfKeys(request, [key])) throw new Refusal(401, 'unauthorized', 'That is not a key of this Holdline.');
    response.cookie(COOKIE, sessions.begin(key), { ...cookieOptions(request), maxAge: SESSION_MS });
    response.redirect(303, nextPage(request));
  }

  return Router()
    .get('/sign-in', (request, response) => response.send(signInPage(request)))
    .post('/sign-in', urlencoded(), (request, response) => {
      try {
        signIn(request, response);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        if (error.retryAfter) response.setHeader('retry-after', error.retryAfter);
        response.status(error.status).send(signInPage(request, error.message));
      }
    })
    .post('/sign-out', async (request, response) => {
      response.clearCookie(COOKIE, cookieOptions(request));
      await sessions.end(cookieIn(request, COOKIE));
      response.redirect(303, pathTo('sign-in', { out: 1 }));
    })
    .use(async (request, response, next) => {
      const keys = [...headerKeys(request), basicPassword(request)].filter((key) => key !== undefined);
      const ofSession = await sessions.accessOf(cookieIn(request, COOKIE));
      const access = ofSession ?? accessOfKeys(request, keys);
      if (!access) return askForKey(request, response);
      response.locals.hasSession = ofSession !== undefined;
      admit(access, request, response);
      next();
    });
}
