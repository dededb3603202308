// Changes the page in place to a newer one from the server, and keeps what the person has typed or opened.
import { Idiomorph } from 'idiomorph';

const CONTROLS = 'input, textarea, select';
const edited = new WeakSet<Element>();

export function element(id: string): HTMLElement {
  return document.getElementById(id) as HTMLElement;
}

function showFieldsThatApply(): void {
  for (const field of document.querySelectorAll<HTMLElement>('[data-shown-with]')) {
    const [name = '', ...values] = (field.dataset.shownWith as string).split(' ');
    field.hidden = !values.includes(
      (field.closest('form')?.elements.namedItem(name) as HTMLSelectElement | null)?.value ?? '',
    );
  }
}

/** For a page that is new or has changed. */
export async function enhance(): Promise<void> {
  showFieldsThatApply();
  const charts = [...document.querySelectorAll<HTMLElement>('[data-chart]')];
  if (charts.length > 0) (await import('./charts.ts')).drawCharts(charts);
}

function isBeingFilled(node: Node): boolean {
  return (
    node instanceof HTMLFormElement && (edited.has(node) || node.querySelector('.is-invalid, [role=alert]') !== null)
  );
}

function isKept(attribute: string, node: Element): boolean {
  if (attribute === 'open') return true;
  const control = node.closest(CONTROLS);
  // A form keeps its key, so that sending it again after a lost answer does nothing twice.
  return (
    ['value', 'checked', 'selected'].includes(attribute) &&
    control !== null &&
    (edited.has(control) || control.matches('[name=key]'))
  );
}

/** With `isAnswer` it is the answer to a form, which may then show errors in that form. */
export function showPage(markup: string, isAnswer: boolean): void {
  const next = new DOMParser().parseFromString(markup, 'text/html');
  const isOwn = (node: Node): boolean =>
    node instanceof HTMLCanvasElement || (!isAnswer && (node as Element).id === 'refusal');
  document.title = next.title;
  Idiomorph.morph(element('page'), next.getElementById('page'), {
    callbacks: {
      beforeNodeMorphed: (node) => isAnswer || !isBeingFilled(node),
      beforeNodeRemoved: (node) => !isOwn(node),
      beforeAttributeUpdated: (attribute, node) => !isKept(attribute, node),
    },
  });
  enhance();
}

/** Says that the page is no longer current, and why. With no message, it is again. */
export function showTrouble(message?: string): void {
  const banner = element('connection');
  banner.className = message ? 'alert alert-warning sticky-top' : '';
  if (banner.textContent !== (message ?? '')) banner.textContent = message ?? '';
}

/** What to tell the person of an answer that is no page. */
export async function troubleOf(response: Response | undefined): Promise<string> {
  if (response?.status === 401) return 'You are no longer signed in. Reload to sign in again.';
  const { code, error } = (await response?.json().catch(() => undefined)) ?? {};
  if (code === 'store_unavailable') return 'Redis is not answering.';
  return error ?? 'Holdline is not answering.';
}

/** Undefined if no answer came. */
export function ask(url: string, init?: RequestInit): Promise<Response | undefined> {
  const headers = { 'x-requested-with': 'console' };
  return fetch(url, { headers, signal: AbortSignal.timeout(init ? 60_000 : 10_000), ...init }).catch(() => undefined);
}

document.addEventListener('input', ({ target }) => {
  const { form } = target as HTMLInputElement;
  edited.add(target as Element);
  if (form) edited.add(form);
  showFieldsThatApply();
});
