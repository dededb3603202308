// The syntax of URL templates, such as https://api.example.com/jobs/{startResult.body.id}.
import { isHttpUrl } from './address.ts';

/** Its groups are the `+` that keeps a value's slashes, if there is one, and the field. */
export const PLACEHOLDER = /\{(\+?)([^{}]*)\}/g;
/** A template that is nothing but a placeholder. */
export const WHOLE_URL = /^\{(\+?)([^{}]*)\}$/;
/** In a follow-up's URL, where other braces are only text. */
export const PREVIOUS_PLACEHOLDER = /\{(\+?)previous\.([^{}]*)\}/g;
const FIELD = /^(?:start|poll)Result\.(?:body(?:\.[^.\s]+)*|headers\.[\w-]+|statusCode)$/;

/** What is wrong with the template, if anything. Only the result's template is filled after a poll. */
export function templateProblem(template: string, isAfterPoll = false): string | undefined {
  for (const [placeholder, , field = ''] of template.matchAll(PLACEHOLDER)) {
    if (!FIELD.test(field)) return `has ${placeholder}; write {startResult.body.NAME} or {startResult.headers.NAME}`;
    if (field.startsWith('poll') && !isAfterPoll) return `has ${placeholder}, which only resultUrlTemplate can read`;
  }
  if (WHOLE_URL.test(template)) return undefined;
  const sample = template.replace(PLACEHOLDER, 'x');
  if (/[{}]/.test(sample)) return 'has a brace that is not part of a placeholder';
  if (!isHttpUrl(sample))
    return 'must be an http or https URL, such as https://api.example.com/jobs/{startResult.body.id}';
  if (new URL(sample).origin !== URL.parse(template.replace(PLACEHOLDER, (_, plus) => (plus ? 'y/y' : 'y')))?.origin) {
    return 'may have placeholders in its path and query only, not in its host';
  }
  return undefined;
}

/** A URL on the template's origin, if the template says what that is. */
export function sampleUrl(template: string): string | undefined {
  return WHOLE_URL.test(template) ? undefined : template.replace(PLACEHOLDER, 'x');
}
