import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { Outbox } from './outbox.ts';

const KINDS = { caller: {}, report: { outlastsOutage: true }, chore: { outlastsOutage: true, isChore: true } };

test('every three batches take of every kind, each in its order, until all have gone', async () => {
  const operation = fc.record({
    kind: fc.constantFrom(...Object.keys(KINDS)),
    bytes: fc.constantFrom(0, 0, 0, 100, 3_000_000),
  });
  await fc.assert(
    fc.property(fc.array(operation, { maxLength: 1000, size: 'max' }), (given) => {
      const outbox = new Outbox();
      const left = { caller: [], report: [], chore: [] };
      given.forEach(({ kind, bytes }, index) => {
        outbox.add({ ...KINDS[kind], kind, index, name: 'create', args: { body: 'x'.repeat(bytes) } });
        left[kind].push(index);
      });
      // As when a batch has to be sent again.
      outbox.addFirst(outbox.takeBatch().filter(({ kind }) => kind));
      while (!outbox.isEmpty) {
        const batch = [1, 2, 3].flatMap(() => outbox.takeBatch());
        for (const [kind, indexes] of Object.entries(left)) {
          const taken = batch.filter((each) => each.kind === kind).map(({ index }) => index);
          expect(taken).toEqual(indexes.splice(0, Math.max(taken.length, 1)));
        }
      }
      expect(Object.values(left).flat()).toEqual([]);
    }),
    { seed: 1, numRuns: 30 },
  );
});

test('no batch has two huge texts, and every third has none', () => {
  const outbox = new Outbox();
  const result = 'x'.repeat(3e6);
  for (let count = 0; count < 3; count++) {
    outbox.add({ name: 'signal', args: { result }, outlastsOutage: false });
    outbox.add({ name: 'finishCall', args: { result }, outlastsOutage: true });
  }
  const batches = [];
  while (!outbox.isEmpty)
    batches.push(
      outbox
        .takeBatch()
        .map(({ name }) => name)
        .join(),
    );
  expect(batches.join(' ')).toBe(Array(3).fill('finishCall ping signal').join(' '));
});

test('a create does not wait behind a crowd of listings', () => {
  const outbox = new Outbox();
  for (let count = 0; count < 1000; count++) outbox.add({ name: 'read', args: { ids: Array(100).fill('id') } });
  outbox.add({ name: 'create', args: {} });
  expect(outbox.takeBatch().map(({ name }) => name)).toEqual(['create', ...Array(12).fill('read')]);
});
