import Table from 'easy-table';
import { print, printable } from './print.ts';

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
  const table = new Table();
  for (const row of rows) {
    for (const [column, cell] of row.entries()) table.cell(`${column}`, printable(`${cell ?? '-'}`));
    table.newRow();
  }
  for (const line of table.print().trimEnd().split('\n')) print(line.trimEnd());
}
