// Keeps the page current, and sends its forms in the background, each once.
import { ask, element, enhance, showPage, showTrouble, troubleOf } from './page.ts';

const REFRESH_MS = { usual: 2000, soon: 300 };

/** Rises with each form that is sent. A refresh that began before that is out of date. */
let sendings = 0;
let isSending = false;
let shownAt = new Date();

async function refresh(): Promise<void> {
  const before = sendings;
  const response = await ask(location.pathname + location.search);
  const markup = response?.ok && (await response.text().catch(() => undefined));
  if (before !== sendings) return;
  if (!markup)
    return showTrouble(`${await troubleOf(response)} This page is as of ${shownAt.toISOString().slice(11, 19)} UTC.`);
  shownAt = new Date();
  showTrouble();
  showPage(markup, false);
}

async function keepCurrent(): Promise<void> {
  for (;;) {
    const isSoon = element('page').dataset.refresh === 'soon';
    await new Promise((resolve) => setTimeout(resolve, isSoon ? REFRESH_MS.soon : REFRESH_MS.usual));
    if (!(document.hidden || isSending) && element('page').dataset.refresh !== 'never') await refresh();
  }
}

function setSending(value: boolean): void {
  isSending = value;
  element('page').ariaBusy = `${value}`;
}

async function send(form: HTMLFormElement, submitter: HTMLElement | null): Promise<void> {
  const body = new URLSearchParams(new FormData(form, submitter) as unknown as string[][]);
  sendings++;
  setSending(true);
  element('notice').replaceChildren();
  const response = await ask(form.getAttribute('action') as string, { method: 'POST', body });
  const next = response?.headers.get('location');
  if (next) return location.assign(next);
  const isPage = response?.headers.get('content-type')?.includes('html');
  const markup = (isPage && (await response?.text().catch(() => ''))) || '';
  setSending(false);
  if (!markup.includes('id="page"')) {
    const message = `${await troubleOf(response)} It may not have been done. It is safe to try again.`;
    element('notice').append(
      Object.assign(document.createElement('p'), { className: 'alert alert-danger sticky-top', textContent: message }),
    );
    return element('notice').scrollIntoView();
  }
  showPage(markup, true);
  document.querySelector<HTMLElement>('#page .is-invalid, #page [role=alert][tabindex]')?.focus();
  // Work that takes several steps goes on by itself, until the person leaves the page.
  document.querySelector<HTMLFormElement>('form[data-goes-on]')?.requestSubmit();
}

/** By its attribute, because a field that is named `method` takes the place of `form.method`. */
function isPost(form: HTMLFormElement): boolean {
  return form.getAttribute('method') === 'post';
}

document.addEventListener('submit', (event) => {
  const form = event.target as HTMLFormElement;
  if (!isPost(form) || 'plain' in form.dataset) return;
  event.preventDefault();
  if (!isSending) send(form, event.submitter);
});

// Blank filters stay out of the URL.
document.addEventListener('formdata', ({ formData, target }) => {
  if (isPost(target as HTMLFormElement)) return;
  for (const [name, value] of [...formData]) if (value === '') formData.delete(name);
});

if (element('page')) {
  // The browser may bring a page back as it was left, which was in the middle of sending.
  addEventListener('pageshow', ({ persisted }) => persisted && location.reload());
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', enhance);
  enhance();
  keepCurrent();
}
