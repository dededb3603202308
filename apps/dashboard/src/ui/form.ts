import type { Fields, View } from '../console/page.ts';
import { actionForm } from './actions.ts';
import { type Content, type Html, html } from './html.ts';

export interface Field {
  name: string;
  label: string;
  /** By default, a line of text. A `heading` is no field, and begins a part of the form. */
  type?: 'lines' | 'number' | 'datetime-local' | 'checkbox' | 'select' | 'heading';
  /** For a select, its values with their texts. Otherwise suggestions. */
  options?: Record<string, string>;
  hint?: string;
  isRequired?: boolean;
  isWide?: boolean;
  /** What is typed into it is never sent back. */
  isSecret?: boolean;
  /** The paths by which the API names it in a refusal, if not by its name. */
  paths?: string[];
  /** It is shown only while another field has one of these values. */
  shownWith?: [name: string, ...values: string[]];
}

export function optionsOf(words: readonly string[]): Record<string, string> {
  return Object.fromEntries(words.map((word) => [word, word]));
}

/** A refusal has a sentence or two for each field at fault, which begin with its path. Those of no field are under ''. */
function errorsByField(message: string, fields: Field[]): Map<string, string> {
  const errors = new Map<string, string>();
  for (const problem of message.split(/(?<=[.?]) (?=[a-z])/)) {
    const path = /^[\w.]*/.exec(problem.replace(/^task[.:] ?/, ''))?.[0];
    const field = fields.find(({ name, paths = [name] }) => paths.some((each) => `${path}.`.startsWith(`${each}.`)));
    errors.set(field?.name ?? '', `${errors.get(field?.name ?? '') ?? ''} ${problem}`);
  }
  return errors;
}

function control(
  { name, type, options = {}, isSecret }: Field,
  id: string,
  value: string,
  common: Html,
  state: string,
): Html {
  const choices = Object.entries(options).map(
    ([each, text]) => html`<option value="${each}" ${each === value && 'selected'}>${text}</option>`,
  );
  if (type === 'select') return html`<select class="form-select ${state}" ${common}>${choices}</select>`;
  if (type === 'checkbox')
    return html`<input class="form-check-input ${state}" type="checkbox" value="true" ${value && 'checked'} ${common}>`;
  const typed = html`class="form-control ${state}" autocomplete="off" autocapitalize="off" spellcheck="false" ${common}`;
  if (type === 'lines') return html`<textarea rows="3" ${typed}>${'\n'}${value}</textarea>`;
  const steps = { number: 'any', 'datetime-local': '1' }[type as string];
  return html`
    <input type="${type ?? (isSecret ? 'password' : name === 'q' ? 'search' : 'text')}" value="${value}" ${steps && html`step="${steps}"`}
      ${choices.length > 0 && html`list="${id}-list"`} ${typed}>
    ${choices.length > 0 && html`<datalist id="${id}-list">${choices}</datalist>`}`;
}

function fieldOf(form: string, field: Field, value = '', error?: string): Html {
  const { name, label, type, hint, isRequired, isWide, shownWith } = field;
  if (type === 'heading') return html`<h2 class="h6 wide mt-2 mb-0">${label}</h2>`;
  const id = `${form}-${name}`;
  const common = html`id="${id}" name="${name}" aria-describedby="${id}-error ${id}-hint" ${isRequired && 'required'} ${error && html`aria-invalid="true"`}`;
  const input = control(field, id, value, common, error ? 'is-invalid' : '');
  const caption = html`<label class="${type === 'checkbox' ? 'form-check-label' : 'form-label'}" for="${id}">${label}</label>`;
  return html`
    <div class="${type === 'checkbox' && 'form-check'} ${(isWide || type === 'lines' || type === 'checkbox') && 'wide'}"
      ${shownWith && html`data-shown-with="${shownWith.join(' ')}"`}>
      ${type === 'checkbox' ? [input, caption] : [caption, input]}
      <div class="invalid-feedback" id="${id}-error">${error}</div>
      <div class="form-text" id="${id}-hint">${hint}</div>
    </div>`;
}

/** The fields alone, for a form that only asks for a page. `form` sets their ids apart from those of other forms. */
export function fieldGrid(form: string, fields: Field[], values: Fields, message?: string): Html {
  const errors = message ? errorsByField(message, fields) : undefined;
  return html`
    ${errors?.has('') && html`<p class="alert alert-danger" role="alert" tabindex="-1">${errors.get('')}</p>`}
    <div class="fields">${fields.map((field) => fieldOf(form, field, values[field.name], errors?.get(field.name)))}</div>`;
}

/** A form that does an action. After a refusal it has what was sent, with each error beside its field. */
export function form(view: View, action: string, fields: Field[], values: Fields, buttons: string | Html): Content {
  if (!view.canWrite) return undefined;
  const refused = view.refused?.action === action ? view.refused : undefined;
  if (refused) refused.isShown = true;
  const sent =
    refused &&
    Object.fromEntries(fields.map(({ name, isSecret }) => [name, (isSecret ? values : refused.fields)[name]]));
  const content = html`
    ${fieldGrid(action, fields, sent ?? values, refused?.message)}
    <div class="buttons">${typeof buttons === 'string' ? html`<button class="btn btn-primary">${buttons}</button>` : buttons}</div>`;
  return actionForm(view.url, action, content, html`id="${action}-form"`);
}

/** One box that narrows a list. */
export function searchBox({ query }: View, label: string): Html {
  return html`
    <form class="buttons" role="search" aria-label="${label}">
      <input class="form-control w-auto" type="search" name="search" value="${query.search}" placeholder="${label}" aria-label="${label}">
      <button class="btn btn-default">Search</button>
    </form>`;
}
