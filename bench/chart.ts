import escapeHtml from 'escape-html';

const COLOURS = ['#1f6feb', '#8c959f', '#bf8700'];
const [WIDTH, LABEL_WIDTH, BAR_WIDTH, BAR_HEIGHT, GAP, TOP] = [760, 190, 490, 16, 18, 48];

/** Grouped bars as SVG: a group for each row, and a bar for each series. */
export function barChart(title: string, series: string[], rows: { title: string; values: number[] }[]): string {
  const longest = Math.max(...rows.flatMap(({ values }) => values));
  const groupHeight = series.length * BAR_HEIGHT + GAP;
  const text = (x: number, y: number, content: string): string =>
    `<text x="${x}" y="${y + 12}">${escapeHtml(content)}</text>`;
  const box = (x: number, y: number, width: number, index: number): string =>
    `<rect x="${x}" y="${y}" width="${width}" height="${BAR_HEIGHT - 2}" fill="${COLOURS[index]}"/>`;

  const legend = series.map((name, index) => {
    const x = LABEL_WIDTH + index * 160;
    return box(x, 14, 14, index) + text(x + 20, 14, name);
  });
  const groups = rows.flatMap((row, rowIndex) => {
    const top = TOP + rowIndex * groupHeight;
    const bars = row.values.map((value, index) => {
      const [y, width] = [top + index * BAR_HEIGHT, Math.round((value / longest) * BAR_WIDTH)];
      return (
        box(LABEL_WIDTH, y, width, index) + text(LABEL_WIDTH + width + 6, y, Math.round(value).toLocaleString('en-US'))
      );
    });
    return [text(14, top, row.title), ...bars];
  });
  const size = `width="${WIDTH}" height="${TOP + rows.length * groupHeight}"`;
  const parts = [`<rect ${size} fill="#fff"/>`, text(14, 14, title), ...legend, ...groups];
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="13">\n${parts.join('\n')}\n</svg>\n`;
}
