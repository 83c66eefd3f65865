import fc from 'fast-check';
import { expect, test } from 'vitest';
import { WindowBuffer } from '../../../operators/retrain/window-buffer.ts';

const row = fc.record({ segment: fc.nat(2), time: fc.nat(50) });

test('evicting on the way keeps what one evicting at the end would, and holds only a few windows', () => {
  fc.assert(
    fc.property(
      fc.array(fc.array(row, { maxLength: 5 }), { maxLength: 40, size: 'max' }),
      fc.integer({ min: 1, max: 6 }),
      (given, window) => {
        const chunks = given.map((chunk, c) => chunk.map((one, i) => ({ ...one, id: `${c}-${i}` })));
        const latest = (rows) =>
          new Set(
            [0, 1, 2].flatMap((segment) =>
              rows
                .filter((one) => one.segment === segment)
                .sort((x, y) => y.time - x.time)
                .slice(0, window),
            ),
          );
        const buffer = new WindowBuffer(window, 3, latest);
        for (const chunk of chunks) {
          buffer.add(chunk);
          expect(buffer.rows.length).toBeLessThan(4 * window + 5);
        }
        buffer.evict();

        const all = chunks.flat();
        const kept = latest(all);
        expect(buffer.rows).toEqual(all.filter((one) => kept.has(one)));
        expect(new Set(buffer.evicted)).toEqual(
          new Set(all.filter((one) => !kept.has(one)).map(({ id, time }) => ({ id, time }))),
        );
      },
    ),
  );
});
