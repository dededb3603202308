// The small parts that pages are made of, in Bootstrap's classes.
import { excerpt, refusalFor } from '@holdline/core';
import { shortened } from './format.ts';
import { type Content, type Html, html } from './html.ts';

export type Tone = 'success' | 'danger' | 'warning' | 'info' | 'secondary';

const LONGEST_TEXT = 50_000;
const TONES: Record<string, Tone> = {
  ...Object.fromEntries(
    ['completed', 'delivered', 'healthy', 'active', 'done', 'ended'].map((word) => [word, 'success']),
  ),
  ...Object.fromEntries(['failed', 'timeout', 'down'].map((word) => [word, 'danger'])),
  ...Object.fromEntries(['slowed', 'paused', 'not answering', 'full', 'retrying'].map((word) => [word, 'warning'])),
  ...Object.fromEntries(['processing', 'waiting', 'polling', 'running', 'open'].map((word) => [word, 'info'])),
};

/** A status or a state. */
export function badge(word: string): Html {
  const tone = TONES[word] ?? 'secondary';
  return html`<span class="badge bg-${tone}-subtle text-${tone}-emphasis">${word}</span>`;
}

export function link(to: string, text: string): Html {
  return html`<a href="${to}">${shortened(text)}</a>`;
}

export function linkButton(to: string, text: string, kind = 'default'): Html {
  return html`<a class="btn btn-${kind}" href="${to}">${text}</a>`;
}

export function remark(content: Content): Content {
  return content && html`<small class="d-block text-body-secondary">${content}</small>`;
}

export function card(title: string, content: Content, aside?: Content): Html {
  return html`
    <section class="card">
      <div class="card-header"><h2 class="h6">${title}</h2>${aside}</div>
      <div class="card-body">${content}</div>
    </section>`;
}

/** A card that is closed until it is asked for. */
export function disclosure(title: string, content: Content, isOpen = false): Html {
  const id = title.toLowerCase().replace(/\W+/g, '-');
  return html`
    <details class="card" id="${id}" ${isOpen && 'open'}>
      <summary class="card-header">${title}</summary>
      <div class="card-body">${content}</div>
    </details>`;
}

export function columns(...parts: Content[]): Html {
  return html`<div class="columns">${parts.map((part) => part && html`<div>${part}</div>`)}</div>`;
}

/** Names beside their values, leaving out those that have none. */
export function facts(all: Record<string, Content>): Html {
  const given = Object.entries(all).filter(([, value]) => value || value === 0);
  return html`<dl class="facts">${given.map(([name, value]) => html`<dt>${name}</dt><dd>${value}</dd>`)}</dl>`;
}

/** Large figures in a row. Each may lead to what it counts. */
export function figures(all: [name: string, value: string, to?: string][]): Html {
  const each = all.map(
    ([name, value, to]) =>
      html`<li class="card"><span class="fs-4">${value}</span>${to ? html`<a class="stretched-link" href="${to}">${name}</a>` : name}</li>`,
  );
  return html`<ul class="figures">${each}</ul>`;
}

export function progress(label: string, value: number, most: number): Html {
  return html`<progress aria-label="${label}" value="${value}" max="${Math.max(most, 1)}"></progress>`;
}

export function plainText(text: string): Html {
  const cut = text.length > LONGEST_TEXT && remark('It is cut here. The download has all of it.');
  return html`<pre tabindex="0">${excerpt(text, LONGEST_TEXT)}</pre>${cut}`;
}

/** JSON with indents and with every digit, and any other text as it is. */
export function readableText(text: string): Html {
  const keepDigits = (_name: string, value: unknown, { source = '' } = {}): unknown =>
    typeof value === 'number' ? JSON.rawJSON(source) : value;
  try {
    return plainText(text.length > LONGEST_TEXT ? text : JSON.stringify(JSON.parse(text, keepDigits), null, 2));
  } catch {
    return plainText(text);
  }
}

/** A part of a page that says why it is missing, and leaves the rest standing. */
export function orRefusal(part: Promise<Content>): Promise<Content> {
  return part.catch((error: unknown) => {
    const refusal = refusalFor(error);
    if (!refusal || refusal.code === 'store_unavailable') throw error;
    return html`<p class="alert alert-danger">${refusal.message}</p>`;
  });
}
