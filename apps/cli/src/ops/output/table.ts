import stringWidth from 'fast-string-width';
import { printable } from './print.ts';

export type Cell = string | number | null | undefined;

/** Each column's heading, and how to read its cell from a row. */
export type Columns<Row> = Record<string, (row: Row) => Cell>;

export function printTable<Row>(rows: Row[], columns: Columns<Row>): void {
  printGrid([Object.keys(columns), ...rows.map((row) => Object.values(columns).map((read) => read(row)))]);
}

/** Names beside their values, leaving out those that have none. */
export function printFields(fields: Record<string, Cell>): void {
  printGrid(Object.entries(fields).filter(([, value]) => value !== null && value !== undefined));
}

export function printGrid(rows: Cell[][]): void {
  const widths: number[] = [];
  const measured = rows.map((row) =>
    row.map((cell, column) => {
      const text = printable(`${cell ?? '-'}`);
      const width = stringWidth(text);
      widths[column] = Math.max(widths[column] ?? 0, width);
      return { text, width };
    }),
  );
  const lines = measured.map((row) =>
    row.map(({ text, width }, column) => text + ' '.repeat((widths[column] as number) - width)).join('  '),
  );
  console.log(lines.map((line) => line.trimEnd()).join('\n'));
}
