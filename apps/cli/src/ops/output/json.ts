import { stringifyExactly } from '../exact-json.ts';
import { type OutputOptions, print } from './print.ts';

/** Prints the value as a line of JSON for `--json`, and otherwise as `forPeople` does. */
export function present<Value>({ json }: OutputOptions, value: Value, forPeople: (value: Value) => void): void {
  if (json) print(stringifyExactly(value));
  else forPeople(value);
}
