import type { View } from '../console/page.ts';

/** A page of a list that is in the order of its names, narrowed to those that begin with what is searched for. */
export async function readNamed<Item>(
  { query: { search = '', cursor } }: View,
  list: (after?: string) => Promise<[items: Item[], nextCursor: string | null]>,
  nameOf: (item: Item) => string,
): Promise<[items: Item[], nextCursor: string | null]> {
  const characters = [...search];
  const last = characters.pop()?.codePointAt(0);
  const justBefore = last
    ? `${characters.join('')}${String.fromCodePoint(last - 1).toWellFormed()}\u{10ffff}`
    : undefined;
  const [items, nextCursor] = await list(cursor ?? justBefore);
  return [items.filter((item) => nameOf(item).startsWith(search)), nextCursor?.startsWith(search) ? nextCursor : null];
}
