/** A word that no other number gives, and that does not look like an id. */
export function wordFor(number: number): string {
  return [...String(number)].map((digit) => 'ghijklmnop'[Number(digit)]).join('');
}
