// Fits Bull Board's ready-made page to tasks. It leans on the markup of the pinned version, which a browser test checks.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { AppViewRoute } from '@bull-board/api/typings/app';
import { ExpressAdapter } from '@bull-board/express';
import type { Request, Response } from 'express';
import { pathTo } from '../paths.ts';
import { reword } from './wording.ts';

const OUTSIDE_FONTS = /<link href="https:[^>]*>/;

const STYLE = `<style>
  /* Only "retry" on a task that can be retried and "cancel" on one that has not ended are left. */
  [class*=jobActions] li:not(:has(.lucide-refresh-cw, .lucide-trash-2)),
  [class*=jobActions]:has(.lucide-refresh-cw) li:has(.lucide-trash-2),
  /* A completed task is the only one with two buttons. */
  [class*=jobActions] li:last-child:nth-child(2),
  #root [class*=queueActions] li,
  #root button:has(.lucide-ellipsis-vertical) { display: none; }
  [class*=jobName] { overflow-wrap: anywhere; }
  .holdline-links { position: fixed; z-index: 100; top: 0; right: 12rem; display: flex; gap: 1.5rem; }
  .holdline-links a { color: var(--primary); font-weight: 500; line-height: var(--header-height); text-decoration: none; }
  @media (width < 1000px) { .holdline-links { display: none; } }
</style>`;

export const LINKS = [
  { text: 'Console', url: pathTo('') },
  { text: 'Search tasks', url: pathTo('tasks') },
];

/** Bull Board itself shows them only inside a menu. */
const NAVIGATION = `<nav class="holdline-links">${LINKS.map(({ text, url }) => `<a href="${url}">${text}</a>`).join('')}</nav>`;

function restyle(page: string): string {
  return page
    .replace(OUTSIDE_FONTS, '')
    .replace('</head>', `${STYLE}</head>`)
    .replace('</body>', `${NAVIGATION}</body>`);
}

export class SkinnedExpressAdapter extends ExpressAdapter {
  override setStaticPath(route: string, folder: string): ExpressAdapter {
    const messages = reword(JSON.parse(readFileSync(join(folder, 'locales/en-US/messages.json'), 'utf8')));
    // For every language, since a translation would call a cancel "clean" and a wait "waiting children".
    this.app.get(`${route}/locales/:language/messages.json`, (_request, response) => response.json(messages));
    return super.setStaticPath(route, folder);
  }

  override setEntryRoute({ route, handler }: AppViewRoute): ExpressAdapter {
    this.app.get(route, (_request: Request, response: Response, next) => {
      const { name, params } = handler({ basePath: this.basePath, uiConfig: this.uiConfig });
      response.render(name, params, (error, page) => (error ? next(error) : response.send(restyle(page))));
    });
    return this;
  }
}
