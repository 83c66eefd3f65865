import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { json, objects } from '../../../lib/state/codecs.ts';
import { StateStore } from '../../../lib/state/state-store.ts';
import { scratch } from '../../support/cli.ts';

const number = fc.double().map((value) => value + 0);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    number,
    fc.string(),
    fc.constant(null),
    fc.array(number).map((values) => Float64Array.from(values)),
    fc
      .array(fc.tuple(fc.constantFrom('__proto__', '$map', 'x'), tie('value')))
      .map((pairs) => new Map(pairs)),
    fc.record({ a: tie('value'), b: fc.array(tie('value')) }, { noNullPrototype: true }),
  ),
}));

it.each([json, objects])('%o gives back maps, typed arrays and numbers that are not finite', (codec) => {
  const { encode, decode } = codec();
  fc.assert(fc.property(value, (given) => void expect(decode(Buffer.from(encode(given)))).toEqual(given)));
});

it('the disk and the changelog hold just the committed transactions', async () => {
  const write = fc.record({ key: fc.nat(3), value: fc.option(fc.nat()) });
  const transactions = fc.array(fc.record({ writes: fc.array(write), fails: fc.boolean() }));
  const newStore = () => new StateStore(join(scratch(), 'store.mdb'), { durable: true, changelogs: ['log'] });
  const contentOf = (store) => new Map(store.cachedTable('table', { changelog: 'log' }).entries);
  const property = fc.asyncProperty(transactions, async (all) => {
    const [store, rebuilt] = [newStore(), newStore()];
    const [expected, log] = [new Map(), new Map()];
    const apply = (table, writes) =>
      writes.map(({ key, value }) => (value === null ? table.delete(key) : table.set(key, value)));
    for (const { writes, fails } of all) {
      const table = store.cachedTable('table', { changelog: 'log' });
      const committing = store.database.transact(async () => {
        apply(table, writes);
        const changelog = store.flush();
        if (fails) throw new Error('Failed.');
        return changelog;
      });
      apply(log, (await committing.catch(() => store.discard()))?.log ?? []);
      if (!fails) apply(expected, writes);
      expect(contentOf(store)).toEqual(expected);
    }
    rebuilt.restore({ log: [...log].map(([key, value]) => ({ key, value })) });
    expect(contentOf(rebuilt)).toEqual(expected);
    await Promise.all([store, rebuilt].map(({ database }) => database.close()));
  });
  await fc.assert(property, { numRuns: 25 });
});
