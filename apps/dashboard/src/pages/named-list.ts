import type { Page, View } from '../console/page.ts';
import { pathTo } from '../paths.ts';
import { searchBox } from '../ui/form.ts';
import type { Content } from '../ui/html.ts';
import { linkButton } from '../ui/parts.ts';
import { type Column, cursorPager, table } from '../ui/table.ts';

/** A list that is in the order of its names. */
interface NamedList<Item> {
  title: string;
  /** What one item is called. With `hasForm`, also the path of the form that makes one. */
  noun: string;
  hasForm?: true;
  columns: Column<Item>[];
  ifEmpty: Content;
  read(after?: string): Promise<[items: Item[], nextCursor: string | null]>;
}

/** A page of the list, narrowed to the names that begin with what is searched for. */
export async function namedListPage<Item extends { name: string }>(view: View, list: NamedList<Item>): Promise<Page> {
  const { title, noun, hasForm, columns, ifEmpty } = list;
  const { search = '', cursor } = view.query;
  const characters = [...search];
  const last = characters.pop()?.codePointAt(0);
  const justBefore = last
    ? `${characters.join('')}${String.fromCodePoint(last - 1).toWellFormed()}\u{10ffff}`
    : undefined;
  const [items, nextCursor] = await list.read(cursor ?? justBefore);
  const found = items.filter(({ name }) => name.startsWith(search));
  const buttons = [
    searchBox(view, 'Name begins with'),
    hasForm && view.canWrite && linkButton(pathTo(noun), `New ${noun}`, 'primary'),
  ];
  const content = [
    table(found, columns, search ? `No ${noun} begins so.` : ifEmpty),
    cursorPager(view, nextCursor?.startsWith(search) ? nextCursor : null),
  ];
  return { title, buttons, content };
}
