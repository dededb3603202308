// A browser may send its cookie or its HTTP Basic password with a request that another site starts. These keep other sites out.
import type { IncomingHttpHeaders } from 'node:http';
import { Refusal } from '@holdline/core';
import type { Config } from '@holdline/operations';
import type { RequestHandler } from 'express';

const CONTENT_POLICY = [
  "default-src 'self'",
  "img-src 'self' data:",
  "object-src 'none'",
  "base-uri 'self'",
  "form-action 'self'",
  "frame-ancestors 'none'",
].join('; ');

/** Bull Board styles its elements in place. */
export const allowInlineStyles: RequestHandler = (_request, response, next) => {
  response.set('content-security-policy', `${CONTENT_POLICY}; style-src 'self' 'unsafe-inline'`);
  next();
};

export const setProtectiveHeaders: RequestHandler = (request, response, next) => {
  response.set({
    'content-security-policy': CONTENT_POLICY,
    'x-frame-options': 'DENY',
    'x-content-type-options': 'nosniff',
    'cross-origin-resource-policy': 'same-origin',
    // With no-referrer, a browser would send our own forms with "Origin: null".
    'referrer-policy': 'same-origin',
    // Bull Board's scripts hold no data, and are worth keeping between pages.
    'cache-control': request.path.startsWith('/static/') ? 'private, no-cache' : 'no-store',
  });
  next();
};

function hostOf(url: string | undefined): string | undefined {
  return url && URL.canParse(url) ? new URL(url).host : undefined;
}

function isFromOtherSite(headers: IncomingHttpHeaders, publicUrl: string | undefined): boolean {
  const site = headers['sec-fetch-site'];
  if (site) return site !== 'same-origin' && site !== 'none';
  // Over plain HTTP a browser sends only Origin. A program sends neither, and has no stored password to misuse.
  if (!headers.origin) return false;
  // A page cannot add X-Forwarded-Host without a preflight, which is never granted.
  const forwardedHost = headers['x-forwarded-host']?.toString().split(',')[0]?.trim();
  const origin = hostOf(headers.origin);
  return !origin || ![headers.host, forwardedHost, hostOf(publicUrl)].includes(origin);
}

export function refuseCrossSiteWrites({ publicUrl }: Config): RequestHandler {
  return ({ method, headers }, _response, next) => {
    if (method === 'GET' || method === 'HEAD' || !isFromOtherSite(headers, publicUrl)) return next();
    const remedy = 'Behind a reverse proxy, pass on the Host or X-Forwarded-Host header.';
    throw new Refusal(403, 'cross_site_request', `A page from another site cannot change anything here. ${remedy}`);
  };
}
