import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { simulateTraffic } from '../../../app/demo/traffic.ts';

const draw = (options) => [...simulateTraffic(options)];

function agreement(records, score) {
  const decisive = records.filter((record) => record.choice !== 'tie');
  const agreeing = decisive.filter(
    ({ a, b, choice }) => a.scores[score] > b.scores[score] === (choice === 'a'),
  );
  return agreeing.length / decisive.length;
}

describe('simulated traffic', () => {
  it('gives exactly the count, with unique ids, as the start of any longer run', () => {
    fc.assert(
      fc.property(fc.nat(), fc.nat(60), (seed, count) => {
        const records = draw({ seed, count });
        expect(new Set(records.map((record) => record.id)).size).toBe(count);
        expect(draw({ seed, count: count + 7 }).slice(0, count)).toEqual(records);
      }),
      { numRuns: 25 },
    );
  });

  it('repeats no summary and leaves no template unfilled', () => {
    const records = draw({ count: 5000 });
    const texts = records.flatMap(({ a, b, text }) => [a?.text, b?.text, text]).filter(Boolean);
    expect(new Set(texts).size).toBe(texts.length);
    expect(texts.concat(records.map((record) => record.source ?? '')).join()).not.toMatch(/[{}|]|undefined/);
  });

  it('has a judge that agrees with the votes until it fails, and a score that never does', () => {
    const records = draw({ count: 4000, judgeFailsAt: 2000, shapes: ['comparison'], moreJudges: true });
    expect(agreement(records.slice(0, 2000), 'judge')).toBeGreaterThan(0.7);
    expect(agreement(records.slice(2000), 'judge')).toBeLessThan(0.5);
    expect(agreement(records, 'style')).toBeCloseTo(0.5, 1);
  });

  it('sends only the shapes asked for, and feedback only about earlier records', () => {
    expect(draw({ shapes: ['comparison'] }).every((record) => record.a && record.b && record.choice)).toBe(
      true,
    );
    expect(draw({ shapes: ['output'] }).every((record) => record.text && !record.about)).toBe(true);
    const records = draw({});
    const feedback = records.flatMap((record, index) =>
      record.about ? [[record.about, records[index - 1].id]] : [],
    );
    expect(feedback.length).toBeGreaterThan(100);
    for (const [about, previous] of feedback) expect(about).toBe(previous);
  });

  it('spaces the times from the start, or leaves them out', () => {
    expect(draw({ count: 2, start: 0, step: 60_000 })[1].time).toBe('1970-01-01T00:01:00.000Z');
    expect(draw({ count: 2, start: null })[1]).not.toHaveProperty('time');
  });
});
