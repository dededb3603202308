// What a page of the console is. Each has one URL: a GET shows it, and a POST to it does one of its actions.
import type { Context, ReadScope } from '@holdline/operations';
import type { Content } from '../ui/html.ts';
import type { Recent } from './recent.ts';

/** The fields of a query or a form. One that is there several times has its values joined by line breaks. */
export type Fields = Record<string, string | undefined>;

export interface View {
  /** As the read key sees things, whoever is looking. */
  context: Context;
  recent: Recent;
  /** Counts a large task against the process's memory until the page is sent. */
  scope: ReadScope;
  /** With its query. */
  url: string;
  params: Fields;
  query: Fields;
  canWrite: boolean;
  /** Whether this process knows the URL at which the API is reached. */
  knowsPublicUrl: boolean;
  /** An action that was refused, for the form that sent it to show. */
  refused?: { action: string; fields: Fields; message: string; isShown?: true };
}

export interface Page {
  title: string;
  /** In place of the title. */
  heading?: Content;
  buttons?: Content;
  content: Content;
  /** The browser keeps it current, unless this is `never`. With `soon`, a part of it is still being worked out. */
  refresh?: 'soon' | 'never';
}

/** What an action did, and where to go now; by default, back to its page. */
export interface Outcome {
  notice: string;
  link?: { text: string; to: string };
  to?: string;
}

export interface Confirmation {
  title: string;
  content: Content;
  /** Without one there is nothing to confirm, or not yet. */
  button?: string;
  /** They are sent with it. */
  fields?: Fields;
  refresh?: Page['refresh'];
}

export interface Action {
  /** For what cannot be undone: the page that asks first. */
  confirm?(view: View): Promise<Confirmation>;
  /** `fields.key` is the same when a form is sent twice. An action that gives a page has more to do. */
  run(context: Context, fields: Fields, view: View): Promise<Outcome | Page>;
}

export interface Route {
  path: string;
  /** The link of the navigation that it belongs under. */
  section: string;
  show(view: View): Promise<Page>;
  /** JSON, which is served at the path with `/download` after it. */
  download?(view: View): Promise<string>;
  /** A form that names none does the first. */
  actions?: Record<string, Action>;
}
