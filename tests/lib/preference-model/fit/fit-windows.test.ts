import { describe, expect, it } from 'vitest';
import { foldOf } from '../../../../lib/preference-model/model-file.ts';
import { Scorer } from '../../../../lib/preference-model/scorer.ts';
import { seededRandom } from '../../../../lib/statistics/random.ts';
import { CONFIG, flipped, METRICS, mixedTaste, refit, simulatedVotes, swapped } from '../simulated-votes.ts';

const following = (name) => (spread) => 1.5 * spread(name);
const votes = simulatedVotes(1500, mixedTaste);
const fitted = await refit(votes);
const sum = (values) => values.reduce((total, value) => total + value, 0);

describe('the figures of a segment', () => {
  const { all } = fitted.segments;

  it('shows that the trees learn what a linear term cannot', () => {
    // `jaccard_1` alone gets about 65% of these votes, and the true rule about 84%.
    expect(all.accuracy).toBeGreaterThan(0.78);
    expect(all.accuracy).toBeLessThan(0.87);
    expect(all.longerWins).toBeCloseTo(0.5, 1);
    expect(Object.keys(all.importance).slice(0, 2)).toEqual(['characters', 'jaccard_1']);
  });

  it('gives shares that sum to 1, inside their intervals, and drops a constant metric', () => {
    expect(sum(Object.values(all.importance))).toBeCloseTo(1, 12);
    expect(sum(Object.values(all.families).map(({ share }) => share))).toBeCloseTo(1, 12);
    expect(all.families.rouge.raw).toBeCloseTo(all.shap.rouge_1.raw + all.shap.rouge_2.raw, 12);
    const { low, share, high, direction } = all.shap.jaccard_1;
    expect(low).toBeLessThan(share);
    expect(high).toBeGreaterThan(share);
    expect(direction).toBeGreaterThan(0.9);
    expect(all.importance).not.toHaveProperty('idle');
    expect(all.points.characters.shap).toHaveLength(200);
    expect(JSON.parse(JSON.stringify(all))).toEqual(all);
  });

  it('is at chance when votes are random, even when each request repeats one pair and vote', async () => {
    const copies = simulatedVotes(600, () => 0, { perRequest: 1 }).flatMap((vote) =>
      [0, 1, 2, 3].map((copy) => ({ ...vote, id: `${vote.id}-${copy}` })),
    );
    const { accuracy, accuracyLow, accuracyHigh, logLoss } = (await refit(copies)).segments.all;
    expect(Math.abs(accuracy - 0.5)).toBeLessThan(0.05);
    expect(logLoss).toBeLessThan(0.71);
    // As wide as for 600 votes, not 2,400.
    expect(accuracyHigh - accuracyLow).toBeCloseTo(0.08, 2);
  });

  it('has figures when a is always the chosen text', async () => {
    const chosenFirst = votes.map((vote) => (vote.choice === 'a' ? vote : flipped(swapped(vote))));
    const { accuracy, auc } = (await refit(chosenFirst)).segments.all;
    expect(accuracy).toBeCloseTo(all.accuracy, 2);
    expect(auc).toBeCloseTo(all.auc, 2);
  });

  it.each([
    ['no votes', [], /Too few votes: 0 of the 100/],
    ['only ties', votes.map((vote) => ({ ...vote, choice: 'tie' })), /Too few votes: 0 /],
    ['three requests', simulatedVotes(300, mixedTaste, { perRequest: 100 }), /Too few requests/],
    ['identical texts', votes.map((vote) => ({ ...vote, b: vote.a })), /No metric tells/],
  ])('says why it has none with %s', async (_, few, reason) => {
    const segments = new Map([
      ['all', few],
      ['__proto__', few],
    ]);
    const result = await refit(few, { segments });
    expect(result).toMatchObject({ model: null, promote: false });
    expect(Object.keys(result.segments)).toEqual(['all', '__proto__']);
    for (const segment of Object.values(result.segments)) {
      expect(segment).toMatchObject({
        accuracy: null,
        importance: null,
        unfitted: expect.stringMatching(reason),
      });
    }
  });

  it('gives each segment its own importances and directions', async () => {
    const low = simulatedVotes(400, following('characters'), { seed: 2 });
    const high = simulatedVotes(400, (spread) => spread('other') - spread('characters'), { seed: 3 });
    const { segments } = await refit([], {
      segments: new Map(Object.entries({ all: [...low, ...high], low, high })),
    });
    expect(segments.low.shap.characters.direction).toBeGreaterThan(0.9);
    expect(segments.high.shap.characters.direction).toBeLessThan(-0.9);
    expect(segments.high.importance.other).toBeGreaterThan(3 * segments.low.importance.other);
  });
});

describe('what trains', () => {
  it('never lets a fold reach its own member, through the prior, the search or calibration', async () => {
    const config = { ...CONFIG, search: { trials: 3, seconds: 10 } };
    const twice = async (own) => refit(own, { config, prior: (await refit(own.slice(0, 600))).model });
    const altered = votes.map((vote) => (foldOf(vote.request) === 2 ? flipped(vote) : vote));
    const [usual, other] = [await twice(votes), await twice(altered)];
    expect(other.model.withoutFold[2]).toEqual(usual.model.withoutFold[2]);
    expect(other.model.withoutFold[1]).not.toEqual(usual.model.withoutFold[1]);
  });

  it("remembers its prior's requests as seen", async () => {
    const { model } = await refit(simulatedVotes(200, mixedTaste, { seed: 2 }), { prior: fitted.model });
    const scorer = new Scorer(model, METRICS, CONFIG);
    expect(['1-r0', '2-r0', '3-r0'].map((request) => scorer.hasSeen(request))).toEqual([true, true, false]);
  });

  it('predicts ties without training on them, and takes its id from its content', async () => {
    const ties = simulatedVotes(50, mixedTaste, { seed: 2 }).map((vote) => ({ ...vote, choice: 'tie' }));
    const { model, outOfFold } = await refit([...votes, ...ties], { time: 5 });
    expect(model.status).toEqual({ id: fitted.model.status.id, starter: false, votes: 1500, time: 5 });
    expect(outOfFold.size).toBe(1550);
  });

  it('trains on targeted votes, and keeps them out of the figures', async () => {
    const marked = votes.map((vote, i) => ({ ...vote, targeted: i % 3 > 0 }));
    const { model, segments, outOfFold } = await refit(marked);
    const fair = marked.filter(({ targeted }) => !targeted);
    const right = fair.filter(({ id, choice }) => outOfFold.get(id) > 0.5 === (choice === 'a'));
    expect(model.status.id).toBe(fitted.model.status.id);
    expect(segments.all).toMatchObject({ fitVotes: 500, accuracy: right.length / 500 });
  });

  it("reads only the thesis's metrics when asked, and then replaces a model that reads more", async () => {
    const own = simulatedVotes(400, following('other'), { scores: ['judge'] });
    const config = { ...CONFIG, features: 'thesis' };
    const { model, promote } = await refit(own, { config, scoring: (await refit(own)).model });
    expect(model.columns.map(({ name }) => name)).toEqual([
      'characters',
      'compression',
      'jaccard_1',
      'rouge_1',
      'rouge_2',
    ]);
    expect(promote).toBe(true);
  });
});

describe('a prior', async () => {
  const prior = (await refit(simulatedVotes(2000, following('rouge_2'), { seed: 9 }))).model;

  it.each(['judge', 'rouge_1'])('does not hide that voters follow %s', async (name) => {
    const own = simulatedVotes(600, following(name), { scores: ['judge'] });
    expect((await refit(own, { prior })).segments.all.importance[name]).toBeGreaterThan(0.6);
  });

  it('helps a few votes that agree with it', async () => {
    const few = simulatedVotes(100, following('rouge_2'));
    const [helped, alone] = [await refit(few, { prior }), await refit(few)];
    expect(helped.segments.all.logLoss).toBeLessThan(alone.segments.all.logLoss);
  });
});

describe("a user's score", () => {
  it('points up when it is lower-is-better and people pick the lower', async () => {
    const own = simulatedVotes(400, (spread) => -spread('errors'), { scores: ['errors'] });
    const { segments } = await refit(own, { config: { ...CONFIG, lowerIsBetter: ['errors'] } });
    expect(segments.all.shap.errors.direction).toBeGreaterThan(0.9);
  });

  it('counts on any scale, with outliers, and when few pairs have it', async () => {
    const own = simulatedVotes(3000, (spread) => 3 * spread('judge'), { scores: ['judge'] });
    const random = seededRandom(4);
    for (const { a, b } of own) {
      const kept = random() < 0.1;
      for (const { scores } of [a, b]) {
        if (kept) scores.set('judge', random() < 0.005 ? 1e300 : scores.get('judge') * 1e-6);
        else scores.delete('judge');
      }
    }
    const { segments } = await refit(own);
    expect(Object.keys(segments.all.importance)[0]).toBe('judge');
  });
});

describe('promotion', () => {
  it('promotes a refit that has caught up with a change of taste', async () => {
    const unseen = simulatedVotes(600, following('other'), { seed: 2 });
    expect((await refit(unseen, { scoring: fitted.model })).promote).toBe(true);
  });

  it('keeps a scoring model that does better on the later requests', async () => {
    const unseen = simulatedVotes(200, mixedTaste, { seed: 2 });
    expect((await refit(unseen, { scoring: fitted.model })).promote).toBe(false);
  });

  it('does not promote the model that is already scoring', async () => {
    expect((await refit(votes, { scoring: fitted.model })).promote).toBe(false);
  });
});

describe('a light refit', () => {
  it('trains on a sample of a large window, and still predicts every vote', async () => {
    const many = simulatedVotes(6000, following('other'));
    const { model, outOfFold } = await refit(many, { thorough: false });
    expect(model.status.votes).toBe(5000);
    expect(outOfFold.size).toBe(6000);
  });
});

it('fits the same model on one thread as on several', async () => {
  const many = simulatedVotes(21_000, mixedTaste);
  const idWith = async (workers) => (await refit(many, { config: { ...CONFIG, workers } })).model.status.id;
  expect(await idWith(3)).toBe(await idWith(1));
});
