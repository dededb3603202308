// The controls that do a page's actions. One who may only read is shown none of them.
import { randomUUID } from 'node:crypto';
import type { Confirmation, Fields, Page, View } from '../console/page.ts';
import { type Content, type Html, html } from './html.ts';
import { linkButton } from './parts.ts';

/** The path with one parameter set, or without it. */
export function withParameter(path: string, name: string, value?: string): string {
  const url = new URL(path, 'http://holdline');
  if (value === undefined) url.searchParams.delete(name);
  else url.searchParams.set(name, value);
  return url.pathname + url.search;
}

export function hiddenFields(fields: Fields): Html[] {
  return Object.entries(fields).map(([name, value]) => html`<input type="hidden" name="${name}" value="${value}">`);
}

/** `to` is the page that has the action. */
export function actionForm(
  to: string,
  action: string,
  content: Content,
  attributes?: Html,
  key: string = randomUUID(),
): Html {
  return html`<form method="post" action="${to}" ${attributes}>${hiddenFields({ action, key })}${content}</form>`;
}

export function actionButton(
  { canWrite, url }: View,
  action: string,
  text: string,
  kind = 'default',
  to = url,
): Content {
  return canWrite && actionForm(to, action, html`<button class="btn btn-${kind}">${text}</button>`);
}

/** Leads to the page that asks first. */
export function confirmButton({ canWrite, url }: View, action: string, text: string, to = url): Content {
  return canWrite && linkButton(withParameter(to, 'confirm', action), `${text}…`);
}

export function confirmationPage({ url }: View, action: string, confirmation: Confirmation): Page {
  const { title, content, button, fields = {}, refresh = 'never' } = confirmation;
  const controls = html`
    ${hiddenFields(fields)}
    <div class="buttons">${button && html`<button class="btn btn-danger">${button}</button>`}${linkButton(url, 'Go back')}</div>`;
  return {
    title,
    refresh,
    content: html`<div class="card"><div class="card-body">${content}${actionForm(url, action, controls)}</div></div>`,
  };
}
