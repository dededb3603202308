import { hash } from 'node:crypto';

/** The same seed gives the same sequence. Each purpose has its own, so that timing cannot shift one by another. */
export class Random {
  private draws = 0;

  constructor(
    private readonly seed: number,
    private readonly purpose: string,
  ) {}

  between(least: number, most: number): number {
    const share = hash('sha1', `${this.seed} ${this.purpose} ${this.draws++}`, 'buffer').readUInt32BE() / 2 ** 32;
    return least + share * (most - least);
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[Math.floor(this.between(0, items.length))] as Item;
  }

  shuffle<Item>(items: readonly Item[]): Item[] {
    const ranked = items.map((item) => ({ item, rank: this.between(0, 1) }));
    return ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
  }
}
