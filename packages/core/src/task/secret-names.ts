// Hides values by their names, for those who may only look: the read key and the dashboard. Payloads and results often
// hold secrets that are no credential of the task, such as a payment's `client_secret`.
import { endOfMatch } from '../json-text.ts';
import { changeString, endOfString } from './json-strings.ts';
import { REDACTED } from './redact.ts';

const ANYWHERE_IN_NAME = 'secret|password|passwd|passphrase';
/** So that `max_tokens` and `token_type` are shown. */
const AT_END_OF_NAME = 'credentials?|token|authorization|cookie|(?:api|private|access|signing|encryption)[_-]?key';
const SECRET_NAME = new RegExp(`${ANYWHERE_IN_NAME}|(?:${AT_END_OF_NAME})(?:\\]|%5D)?$`, 'i');
/** A text without this has nothing to hide. */
const HINT = new RegExp(`${ANYWHERE_IN_NAME}|(?:${AT_END_OF_NAME})(?!\\w)`, 'i');
const PARAMETER = /(?<![\w.%[\]-])([\w.%[\]-]{1,200})=("[^"]*"|'[^']*'|[^&\s]*)/g;
const ELEMENT = /(<([\w:.-]{1,200})(?:\s[^<>]*)?>)(<!\[CDATA\[[^\]<]*\]\]>|[^<]+)/g;
const FORM_PART = /(\bname="([^"\r\n]{1,200})"\r?\n\r?\n)[^\r\n]+/g;
const AFTER_NAME = /\s*:\s*/y;
const SCALAR = /[^\s,\]}]*/y;
const NOTHING_TO_HIDE = /^(?:null|true|false|""|)$/;
/** Of JSON or a form within a string. */
const MOST_LEVELS = 4;

function endOfValue(json: string, start: number): number {
  if (json[start] === '"') return endOfString(json, start);
  if (json[start] !== '{' && json[start] !== '[') return endOfMatch(SCALAR, json, start) ?? start;
  for (let at = start, depth = 0; at < json.length; at++) {
    const character = json[at];
    if (character === '"') at = endOfString(json, at) - 1;
    else if (character === '{' || character === '[') depth++;
    else if ((character === '}' || character === ']') && --depth === 0) return at + 1;
  }
  return json.length;
}

/** A form's field may hold JSON, or a URL with a query. */
function hideInEncoded(value: string, level: number): string {
  if (!(value.includes('%') && HINT.test(value))) return value;
  const text = new URLSearchParams(`=${value}`).get('') ?? '';
  const hidden = hideInText(text, level + 1);
  return hidden === text ? value : encodeURIComponent(hidden.toWellFormed());
}

/** For any text: JSON, a form, a URL, XML, or a sentence that quotes one of them. */
export function hideInText(text: string, level = 0): string {
  if (level > MOST_LEVELS || !HINT.test(text)) return text;
  const hideTagged = (whole: string, tag: string, name: string): string =>
    SECRET_NAME.test(name) ? tag + REDACTED : whole;
  const hideParameter = (_whole: string, name: string, value: string): string => {
    const quote = /^["']/.exec(value)?.[0] ?? '';
    if (SECRET_NAME.test(name)) return `${name}=${quote}${REDACTED}${quote}`;
    return `${name}=${value.includes('=') ? hideInText(value, level + 1) : hideInEncoded(value, level)}`;
  };
  const withoutFields = hideInJson(text, level);
  if (/^\s*[{[]/.test(text)) return withoutFields;
  return withoutFields.replace(ELEMENT, hideTagged).replace(FORM_PART, hideTagged).replace(PARAMETER, hideParameter);
}

/** Valid JSON stays valid. It may also have been cut short. */
export function hideInJson(json: string, level = 0): string {
  if (!HINT.test(json)) return json;
  let hidden = '';
  let at = 0;
  for (let opening = json.indexOf('"'), end = 0; opening >= 0; opening = json.indexOf('"', end)) {
    end = endOfString(json, opening);
    const literal = json.slice(opening, end);
    if (!HINT.test(literal)) continue;
    const start = endOfMatch(AFTER_NAME, json, end);
    if (start && SECRET_NAME.test(literal.slice(1, -1))) {
      end = endOfValue(json, start);
      const value = json.slice(start, end);
      hidden += json.slice(at, start) + (NOTHING_TO_HIDE.test(value) ? value : `"${REDACTED}"`);
    } else {
      hidden += json.slice(at, opening) + changeString(literal, (text) => hideInText(text, level + 1));
    }
    at = end;
  }
  return hidden + json.slice(at);
}
