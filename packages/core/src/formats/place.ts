// Puts a value at a dotted path in JSON text. All else there stays as it was written.
import { splitArray, splitObject } from '@holdline/protocol';
import { joinObject } from '../json-text.ts';

/** Its message goes on from the name of the field that asked for the place. */
export class NoPlaceError extends Error {}

/** `value` is JSON text. Objects are made on the way where there are none. */
export function withValueAt(json: string | undefined, [name, ...rest]: string[], value: string): string {
  if (name === undefined) return value;
  if (json?.[0] === '[' && /^\d+$/.test(name)) {
    const items = splitArray(json);
    if (Number(name) > items.length) throw new NoPlaceError(`leads past the end of a list, at ${name}`);
    items[Number(name)] = withValueAt(items[Number(name)], rest, value);
    return `[${items.join(',')}]`;
  }
  // `[]` is how PHP writes an empty object.
  const object = json === undefined || /^(?:null|\[\s*\])$/.test(json) ? '{}' : json;
  if (object[0] !== '{') throw new NoPlaceError(`adds "${name}" to a part that must be a JSON object`);
  const fields = splitObject(object);
  return joinObject(fields.set(name, withValueAt(fields.get(name), rest, value)));
}
