// What the server sends of a chart.
export interface Line {
  label: string;
  tone: 'primary' | 'success' | 'danger' | 'warning' | 'secondary';
  values: (number | null)[];
}

export interface ChartData {
  /** In epoch milliseconds. */
  times: number[];
  lines: Line[];
  /** Stacked. */
  isBars?: boolean;
  /** The words that the values stand for. */
  levels?: readonly string[];
}
