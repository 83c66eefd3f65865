import fc from 'fast-check';
import { afterAll, describe, expect, it } from 'vitest';
import { MetricSpace } from '../../../lib/metrics/metric-space.ts';
import { LoadedFoldModel } from '../../../lib/preference-model/fold-model.ts';
import { parseModel } from '../../../lib/preference-model/model-file.ts';
import { tabulate } from '../../../lib/preference-model/pair-table.ts';
import { Scorer } from '../../../lib/preference-model/scorer.ts';
import { CONFIG, METRICS, mixedTaste, refit, simulatedVotes, swapped } from './simulated-votes.ts';

const taste = (spread) => mixedTaste(spread) + spread('judge') + spread('rouge_1');
const votes = simulatedVotes(1200, taste, { scores: ['judge'] });
const fresh = simulatedVotes(60, taste, { scores: ['judge'], seed: 2 });
const { model, outOfFold } = await refit(votes);
const scorer = new Scorer(model, METRICS, CONFIG);
afterAll(() => scorer.close());

const anySide = fc
  .record({
    values: fc.array(fc.oneof(fc.float({ min: -4, max: 4 }), fc.float()), {
      minLength: METRICS.length,
      maxLength: METRICS.length,
    }),
    judge: fc.double({ noDefaultInfinity: true }),
    isReference: fc.boolean(),
  })
  .map(({ values, judge, isReference }) => ({
    values: Float32Array.from(values),
    scores: new Map([['judge', judge]]),
    isReference,
  }));
const anyPairs = fc.array(
  fc.record({ request: fc.constantFrom('new', '1-r1', '1-r2'), a: anySide, b: anySide }),
);

const changed = (side, position, value) => ({ ...side, values: side.values.with(position, value) });

async function predictWith(metrics, config, pairs) {
  const other = new Scorer(model, metrics, config);
  return other.predict(pairs).finally(() => other.close());
}

describe('the scorer', () => {
  it('gives 1 − p, and the opposite reasons, when a and b swap', async () => {
    expect(model.whole.trees).not.toBeNull();
    await fc.assert(
      fc.asyncProperty(anyPairs, async (pairs) => {
        const mirrors = pairs.map(swapped);
        const [p, q] = await Promise.all([scorer.predict(pairs), scorer.predict(mirrors)]);
        const [x, y] = await Promise.all([scorer.explain(pairs), scorer.explain(mirrors)]);
        pairs.forEach((_, i) => {
          expect(p[i] + q[i]).toBeCloseTo(1, 12);
          expect(x[i].probabilityA + y[i].probabilityA).toBeCloseTo(1, 12);
          expect(x[i].probabilityA).toBeCloseTo(p[i], 5);
          expect(y[i].reasons).toEqual(x[i].reasons.map(({ metric, shap }) => ({ metric, shap: -shap })));
        });
      }),
      { numRuns: 40 },
    );
  });

  it('has SHAP values that sum to the margin with no bias, whatever is missing', async () => {
    const foldModel = new LoadedFoldModel(model.whole);
    await fc.assert(
      fc.asyncProperty(anyPairs, async (pairs) => {
        const table = tabulate(pairs, new MetricSpace(METRICS, ['judge'], []), model.columns);
        const [shap, margins] = [await foldModel.shap(table), await foldModel.margins(table)];
        margins.forEach((margin, row) => {
          const own = shap.subarray(row * table.width, (row + 1) * table.width);
          expect(own.reduce((sum, value) => sum + value)).toBeCloseTo(margin, 5);
        });
      }),
      { numRuns: 40 },
    );
    await foldModel.close();
  });

  it('calls a text against itself even, and names the one metric that differs', async () => {
    const { a } = fresh[0];
    const [same, better] = await scorer.explain([
      { request: 'new', a, b: a },
      { request: 'new', a: changed(a, 2, a.values[2] + 3), b: a },
    ]);
    expect(same).toEqual({ probabilityA: 0.5, reasons: [], model: scorer.status.id });
    expect(better.probabilityA).toBeGreaterThan(0.8);
    expect(better.reasons[0].metric).toBe('jaccard_1');
  });

  it('scores a request that it trained on with the member that left it out', async () => {
    const seen = await scorer.predict(votes);
    for (const [i, { id }] of votes.entries()) expect(seen[i]).toBeCloseTo(outOfFold.get(id), 5);
    expect(await scorer.predict(votes.map((vote) => ({ ...vote, request: 'new' })))).not.toEqual(seen);
  });

  it('gives the same numbers in any batches, overlapping or not', async () => {
    const pairs = [...fresh, ...votes.slice(0, 30)];
    const singly = await Promise.all(pairs.map((pair) => scorer.explain([pair])));
    expect(singly.flat()).toEqual(await scorer.explain(pairs));
  });

  it('ignores the reference metrics on both sides when one text is the reference', async () => {
    const [{ a, b }] = fresh;
    const pairOf = (side) => ({ request: 'new', a: { ...a, isReference: true }, b: side });
    const [usual, altered] = await scorer.predict([pairOf(b), pairOf(changed(b, 3, 9))]);
    expect(altered).toBe(usual);
  });

  it('finds metrics by name, and treats another version as missing', async () => {
    const mapSides = (change) => fresh.map((pair) => ({ ...pair, a: change(pair.a), b: change(pair.b) }));
    const reversed = mapSides((side) => ({ ...side, values: side.values.toReversed() }));
    expect(await predictWith(METRICS.toReversed(), CONFIG, reversed)).toEqual(await scorer.predict(fresh));

    const upgraded = METRICS.with(2, { ...METRICS[2], version: '2' });
    const without = mapSides((side) => changed(side, 2, Number.NaN));
    expect(await predictWith(upgraded, CONFIG, fresh)).toEqual(await scorer.predict(without));

    const unscored = mapSides((side) => ({ ...side, scores: new Map() }));
    expect(await predictWith(METRICS, { lowerIsBetter: ['judge'] }, fresh)).toEqual(
      await scorer.predict(unscored),
    );
  });

  it("leaves the user's scores out of quality", async () => {
    const { a } = fresh[0];
    const sides = [a, { ...a, scores: new Map([['judge', 99]]) }, changed(a, 2, a.values[2] + 2)];
    const [usual, praised, better] = await scorer.quality(sides.map((side) => ({ request: 'new', side })));
    expect(praised).toBe(usual);
    expect(better).toBeGreaterThan(usual);
  });
});

describe('a model file', () => {
  it('survives being written out, also with indentation', () => {
    expect(parseModel(JSON.stringify(model, null, 2))).toEqual(model);
  });

  it.each([
    ['text', 'not json', 'bad-model'],
    ['null', 'null', 'bad-model'],
    ['other JSON', '{"records":{}}', 'bad-model'],
    ['an edited model', JSON.stringify({ ...model, whole: { ...model.whole, trees: '{' } }), 'bad-model'],
    ['a later format', JSON.stringify({ ...model, format: 2 }), 'newer-format'],
  ])('refuses %s', (_, json, code) => {
    expect(() => parseModel(json)).toThrow(expect.objectContaining({ code }));
  });
});
