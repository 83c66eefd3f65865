import fc from 'fast-check';
import { expect, it } from 'vitest';
import { toNfc } from '../../../lib/text/normalize.ts';

it('is plain NFC up to 256 marks in a row', () => {
  const unit = fc.constantFrom(...'ae ᄒ\u1161\u0301\u0316\u0344\u034f\u{1d165}😀');
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 256, size: 'max' }), (text) => toNfc(text) === text.normalize()),
  );
});

it('leaves no longer run for anything to sort, and loses no mark', () => {
  const text = toNfc(`x${'\u0301\u0316'.repeat(250_000)}`);
  const runs = text.slice(1).split('\u034f');
  expect([Math.max(...runs.map(({ length }) => length)), runs.join('').length]).toEqual([256, 500_000]);
  expect(toNfc(text) === text).toBe(true);
});
