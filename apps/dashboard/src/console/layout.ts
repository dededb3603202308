import { paths, pathTo } from '../paths.ts';
import { type Content, type Html, html } from '../ui/html.ts';
import { assetPath } from './assets.ts';
import type { Outcome, Page } from './page.ts';

const SECTIONS = {
  '': 'Home',
  tasks: 'Tasks',
  routes: 'Destinations',
  queues: 'Queues',
  failures: 'Failures',
  replays: 'Replays',
  webhooks: 'Webhooks',
  schedules: 'Schedules',
  providers: 'Providers',
  groups: 'Groups',
};

/** What is around a page. */
export interface Frame {
  section?: string;
  canWrite: boolean;
  hasSession: boolean;
  outcome?: Outcome;
  /** A refusal that no form of the page has shown. */
  error?: string;
}

export function renderDocument(title: string, body: Content): string {
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <title>${title} · Holdline</title>
        <link rel="icon" href="data:,">
        <script src="${assetPath('theme.js')}"></script>
        <link rel="stylesheet" href="${assetPath('style.css')}">
        <script type="module" src="${assetPath('console.js')}"></script>
      </head>
      <body>${body}</body>
    </html>`.markup;
}

function navigation({ section, canWrite, hasSession }: Frame): Html {
  const links = Object.entries(SECTIONS).map(
    ([page, text]) =>
      html`<a class="nav-link ${page === section && 'active'}" href="${pathTo(page)}" ${page === section && html`aria-current="page"`}>${text}</a>`,
  );
  return html`
    <header class="side">
      <a class="visually-hidden-focusable" href="#main">Skip to the content</a>
      <strong class="fs-5">Holdline</strong>
      <form role="search" aria-label="Tasks, from any page" action="${pathTo('tasks')}">
        <input class="form-control form-control-sm" type="search" name="q" placeholder="Find a task" aria-label="Find a task">
      </form>
      <nav class="nav nav-pills" aria-label="Sections">${links}<a class="nav-link" href="${paths.board}">Bull Board</a></nav>
      <div class="account">
        ${!canWrite && html`<span class="badge text-bg-secondary">Read only</span>`}
        ${hasSession && html`<form method="post" action="${pathTo('sign-out')}" data-plain><button class="btn btn-sm btn-default">Sign out</button></form>`}
      </div>
    </header>`;
}

/** The browser replaces only `#page` as it keeps the page current, so a notice stays until the next one. */
export function renderPage({ title, heading = title, buttons, content, refresh }: Page, frame: Frame): string {
  const { notice, link } = frame.outcome ?? {};
  const body = html`
    ${navigation(frame)}
    <main id="main">
      <div id="connection" role="alert"></div>
      <div id="notice" role="status">
        ${notice && html`<p class="alert alert-success">${notice} ${link && html`<a class="alert-link" href="${link.to}">${link.text}</a>`}</p>`}
      </div>
      <div id="page" data-refresh="${refresh}">
        ${frame.error && html`<p class="alert alert-danger" id="refusal" role="alert" tabindex="-1">${frame.error}</p>`}
        <div class="heading" id="heading"><h1 class="h3">${heading}</h1><div class="buttons">${buttons}</div></div>
        ${content}
      </div>
    </main>`;
  return renderDocument(title, body);
}
