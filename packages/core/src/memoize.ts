const MOST_ENTRIES = 2000;

/** Remembers a pure function's answers, and starts afresh when full, so that endless inputs take bounded memory. */
export function memoize<Value>(compute: (input: string) => Value): (input: string) => Value {
  const known = new Map<string, Value>();
  return (input) => {
    let value = known.get(input);
    if (value === undefined) {
      value = compute(input);
      if (known.size >= MOST_ENTRIES) known.clear();
      known.set(input, value);
    }
    return value;
  };
}
