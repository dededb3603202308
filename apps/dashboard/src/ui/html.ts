import escapeHtml from 'escape-html';

/** Markup that `html` made, and so need not be escaped again. */
export class Html {
  constructor(readonly markup: string) {}
}

export type Content = Html | string | number | false | null | undefined | Content[];

function render(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (Array.isArray(content)) return content.map(render).join('');
  return content === false ? '' : escapeHtml(`${content ?? ''}`);
}

/** Whatever goes into the template stays text, unless it came from another `html`. */
export function html(markup: TemplateStringsArray, ...contents: Content[]): Html {
  return new Html(String.raw({ raw: markup }, ...contents.map(render)));
}
