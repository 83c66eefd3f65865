import { describe, expect, test } from 'vitest';
import { sigmoid } from '../../../lib/statistics/logistic.ts';
import { normal, seededRandom } from '../../../lib/statistics/random.ts';
import { times, vote } from '../../support/evidence.ts';
import { find } from './find.ts';

/** Votes from rows of: a's system, b's system, a's wins, b's wins, ties. */
function results(...rows) {
  const fields = rows.flatMap(([x, y, wins, losses, ties = 0]) =>
    [...'a'.repeat(wins), ...'b'.repeat(losses), ...Array(ties).fill('tie')].map((choice) => ({
      a: { system: x },
      b: { system: y },
      choice,
    })),
  );
  return fields.map((given, i) => vote(i, given));
}

function tallyOf(predictions = {}, means = {}) {
  const rivals = Object.entries(predictions);
  return {
    texts: 100,
    means: new Map(Object.entries(means).map(([name, mean]) => [name, { count: 100, mean, recent: mean }])),
    pairs: new Map(rivals.map(([rival]) => [rival, 100])),
    predictedWins: new Map(rivals.map(([rival, rate]) => [rival, 100 * rate])),
  };
}

describe('win rates', () => {
  test('two systems get the plain share, with ties as halves, whichever side they are on', () => {
    const { systems } = find({ votes: results(['v2', 'ref', 400, 200, 100], ['ref', 'v2', 100, 200]) });
    expect(systems.v2).toMatchObject({ against: 'ref', winRate: expect.closeTo(0.65, 4), votes: 1000 });
    expect(systems.v2.high - systems.v2.low).toBeCloseTo(2 * 1.96 * Math.sqrt(0.2025 / 1000), 3);
    expect(systems.ref).toMatchObject({ against: 'ref', winRate: 0.5 });
  });

  test('odds multiply along a chain, and the interval widens', () => {
    const { systems } = find({ votes: results(['x', 'ref', 200, 100], ['y', 'x', 100, 200]) });
    expect(systems.y.winRate).toBeCloseTo(0.5, 4);
    expect(systems.y.high - systems.y.low).toBeGreaterThan(1.4 * (systems.x.high - systems.x.low));
    expect(Object.keys(systems)[0]).toBe('x');
  });

  test('systems that never met the anchor are ranked apart', () => {
    const { systems } = find({
      votes: results(['x', 'ref', 10, 30], ['v2', 'v1', 300, 100], ['z', 'z', 9, 9]),
    });
    expect(Object.entries(systems).map(([name, { against }]) => [name, against])).toEqual([
      ['ref', 'ref'],
      ['x', 'ref'],
      ['v2', 'v1'],
      ['v1', 'v1'],
    ]);
  });

  test('a system that wins every time has a finite rate and an honest interval', () => {
    const { systems } = find({
      votes: results(['x', 'ref', 12, 0], ['y', 'x', 0, 12], ['once', 'ref', 1, 0]),
    });
    expect(systems.x.winRate).toBeGreaterThan(0.999);
    expect(systems.x.low).toBeCloseTo(0.71, 1);
    // Both lost every match to x, which says nothing of one against the other.
    expect(systems.y.high - systems.y.low).toBeGreaterThan(0.9);
    expect(systems.once).toMatchObject({ winRate: null, votes: 1 });
  });

  test('one request that holds most votes weighs as one', () => {
    const crowd = results(['x', 'ref', 0, 3000]).map((one) => ({ ...one, request: 'viral' }));
    expect(find({ votes: [...results(['x', 'ref', 75, 24]), ...crowd] }).systems.x.winRate).toBeCloseTo(
      0.75,
      4,
    );
  });

  test('a system that wins only by being longer is even once length is controlled', () => {
    const random = seededRandom(3);
    const votes = times(4000, (i) => {
      const [long, short] = [40 + 40 * random(), 20 + 40 * random()];
      const choice = random() < sigmoid((4 * (long - short)) / (long + short)) ? 'a' : 'b';
      return vote(i, {
        a: { system: 'wordy', characters: long },
        b: { system: 'ref', characters: short },
        choice,
      });
    });
    const { low, lengthControlled } = find({ votes }).systems.wordy;
    expect(low).toBeGreaterThan(0.65);
    expect(lengthControlled.low).toBeLessThan(0.5);
    expect(lengthControlled.high).toBeGreaterThan(0.5);
    expect(lengthControlled.high).toBeLessThan(0.56);
  });

  test('where length cannot be told from the system, the controlled interval says so', () => {
    const votes = times(400, (i) =>
      vote(i, {
        a: { system: 'x', characters: 60 },
        b: { system: 'ref', characters: 20 },
        choice: i < 300 ? 'a' : 'b',
      }),
    );
    const { low, high } = find({ votes }).systems.x.lengthControlled;
    expect(high - low).toBeGreaterThan(0.8);
  });

  test('intervals cover the truth when a request is shared by all systems', () => {
    const random = seededRandom(4);
    const names = ['ref', 's1', 's2', 's3'];
    let covered = 0;
    for (let run = 0; run < 300; run++) {
      // Each text's merit has Gumbel noise, under which Bradley-Terry holds exactly.
      const fields = times(40, (r) => {
        const merits = names.map((_, s) => 0.3 * s - Math.log(-Math.log(random())));
        return names.flatMap((x, s) =>
          names.slice(0, s).map((y, t) => ({
            request: `r${r}`,
            a: { system: x },
            b: { system: y },
            choice: merits[s] > merits[t] ? 'a' : 'b',
          })),
        );
      });
      const { systems } = find({ votes: fields.flat().map((given, i) => vote(i, given)) });
      for (const s of [1, 2, 3])
        covered += Number(
          systems[`s${s}`].low < sigmoid(0.3 * s) && sigmoid(0.3 * s) < systems[`s${s}`].high,
        );
    }
    expect(covered / 900).toBeGreaterThan(0.93);
    expect(covered / 900).toBeLessThan(0.98);
  });

  test('200 systems are ranked', () => {
    const random = seededRandom(5);
    const votes = times(20_000, (i) => {
      const [x, y] = [Math.floor(random() * 200), Math.floor(random() * 200)];
      return vote(i, {
        a: { system: `s${x}` },
        b: { system: `s${y}` },
        choice: (x - y) / 40 + normal(random) > 0 ? 'a' : 'b',
      });
    });
    const ranked = Object.keys(find({ votes }).systems);
    expect(ranked).toHaveLength(200);
    expect(Number(ranked[0].slice(1))).toBeGreaterThan(170);
    expect(Number(ranked[199].slice(1))).toBeLessThan(30);
  });
});

describe('predicted win rates', () => {
  test('need no votes, and are never against a system that the pairs do not reach', () => {
    const tallies = {
      v1: tallyOf({ v2: 0.3 }),
      v2: tallyOf({ v1: 0.7 }),
      alone: tallyOf(),
      unknown: tallyOf(),
    };
    const { systems } = find({ systems: new Map(Object.entries(tallies)) });
    expect(systems.v2).toMatchObject({
      against: 'v1',
      winRate: null,
      predictedWinRate: expect.closeTo(0.7, 4),
      pairs: 100,
    });
    expect(systems.alone).toMatchObject({ against: 'alone', predictedWinRate: null });
    expect(systems.unknown).toBeUndefined();
  });

  test('are against the same system as the votes', () => {
    const tallies = {
      ref: tallyOf({ v1: 0.5 }),
      v1: tallyOf({ ref: 0.5, v2: 0.2 }),
      v2: tallyOf({ v1: 0.8 }),
    };
    const { systems } = find({
      votes: results(['v2', 'v1', 30, 10]),
      systems: new Map(Object.entries(tallies)),
    });
    expect(systems.v2).toMatchObject({ against: 'v1', predictedWinRate: expect.closeTo(0.8, 4) });
  });
});

test('a metric can follow the weak systems and lose the strong ones', () => {
  const rouges = { 10: 0.1, 20: 0.2, 30: 0.3, 60: 0.05, 70: 0.02 };
  const systems = new Map(
    Object.entries(rouges).map(([wins, rouge_1]) => [`s${wins}`, tallyOf({}, { rouge_1, characters: 20 })]),
  );
  const votes = results(...Object.keys(rouges).map((wins) => [`s${wins}`, 'ref', +wins, 100 - +wins]));
  const { against, weak, all } = find({ votes, systems }).winRateStudy;
  expect([against, weak.systems, all.systems.length]).toEqual(['ref', ['s30', 's20', 's10'], 5]);
  expect(weak.metrics).toEqual({ rouge_1: { pearson: expect.closeTo(1, 6), spearman: 1 } });
  expect(all.metrics.rouge_1.spearman).toBeCloseTo(-0.6, 12);
});
