import Table from 'cli-table3';
import { print, printable } from './print.ts';

export type Cell = string | number | null | undefined;

/** Each column's heading, and how to read its cell from a row. */
export type Columns<Row> = Record<string, (row: Row) => Cell>;

const BORDERS = ['top', 'bottom', 'left', 'right', 'mid'].flatMap((side) =>
  ['', '-mid', '-left', '-right'].map((part) => side + part),
);

export function printTable<Row>(rows: Row[], columns: Columns<Row>): void {
  printGrid([Object.keys(columns), ...rows.map((row) => Object.values(columns).map((read) => read(row)))]);
}

/** Names beside their values, leaving out those that have none. */
export function printFields(fields: Record<string, Cell>): void {
  printGrid(Object.entries(fields).filter(([, value]) => value !== null && value !== undefined));
}

export function printGrid(rows: Cell[][]): void {
  const table = new Table({
    chars: { ...Object.fromEntries(BORDERS.map((name) => [name, ''])), middle: '  ' },
    style: { head: [], border: [], 'padding-left': 0, 'padding-right': 0 },
  });
  for (const row of rows) table.push(row.map((cell) => printable(`${cell ?? '-'}`)));
  for (const line of table.toString().split('\n')) print(line.trimEnd());
}
