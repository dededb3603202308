/** What could move the cursor, recolour the terminal or reorder a line. */
const NOT_TEXT = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

export interface OutputOptions {
  json?: boolean;
}

/** Makes users' and targets' text safe for a terminal. */
export function printable(text: string): string {
  return text.replace(NOT_TEXT, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export function print(line = ''): void {
  console.log(printable(line));
}

/** For what is not the command's result: standard error, so that a pipe stays clean. */
export function remark(line: string): void {
  console.error(printable(line));
}
