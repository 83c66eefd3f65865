import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { bleu, rouge } from '../../../app/library.ts';
import { lacksData } from '../../support/needs.ts';
import expected from './expected.json' with { type: 'json' };
import { distancesFromPerl } from './rouge-perl.ts';
import { awkwardCases } from './samples.ts';

const one = (kind, text, references, settings = {}) =>
  rouge(text, references, { kinds: [kind], ...settings })[kind];

test('ROUGE equals rouge-score, and BLEU sacreBLEU, on awkward texts', () => {
  awkwardCases(expected.overlap.length).forEach(({ text, references }, i) => {
    const { bleu: theirs, ...kinds } = expected.overlap[i];
    expect(bleu(text, references)).toBeCloseTo(theirs, 9);
    for (const [kind, parts] of Object.entries(kinds)) {
      expect(Object.values(one(kind, text, references))).toEqual(
        parts.map((part) => expect.closeTo(part, 9)),
      );
    }
  });
});

test.skipIf(lacksData('rouge-1.5.5'))('pooled ROUGE-1, -2 and -SU agree with ROUGE-1.5.5', () => {
  for (const distance of Object.values(distancesFromPerl())) expect(distance).toBeLessThan(0.005);
});

describe('skip-bigrams', () => {
  function units(words, gap, withWords) {
    const pairs = words.flatMap((first, i) =>
      words.slice(i + 1, i + gap + 2).map((second) => first + second),
    );
    return withWords ? [...pairs, ...words] : pairs;
  }

  test('equal a count of every pair, at any gap', () => {
    const words = fc.array(fc.constantFrom(...'abcde'), { maxLength: 25, size: 'max' });
    const gaps = fc.constantFrom(0, 1, 4, Number.POSITIVE_INFINITY);
    fc.assert(
      fc.property(words, words, gaps, fc.boolean(), (ours, theirs, gap, withWords) => {
        const [candidate, reference] = [units(ours, gap, withWords), units(theirs, gap, withWords)];
        const left = [...reference];
        const hits = candidate.filter(
          (unit) => left.includes(unit) && left.splice(left.indexOf(unit), 1),
        ).length;
        const kind = `rouge_${withWords ? 'su' : 's'}${Number.isFinite(gap) ? gap : ''}`;
        expect(one(kind, ours.join(' '), theirs.join(' '))).toMatchObject({
          precision: hits && hits / candidate.length,
          recall: hits && hits / reference.length,
        });
      }),
      { numRuns: 400 },
    );
  });

  test("give the values of Lin's example", () => {
    const scores = ['police kill the gunman', 'the gunman kill police', 'the gunman police killed'].map(
      (text) => one('rouge_s', text, 'police killed the gunman').recall,
    );
    expect(scores).toEqual([3 / 6, 1 / 6, 2 / 6]);
  });
});

test('stemming is an option', () => {
  expect(one('rouge_1', 'ferries sailed', 'ferry sailing').f1).toBe(0);
  expect(one('rouge_1', 'ferries sailed', 'ferry sailing', { stem: true }).f1).toBe(1);
});

test('references are pooled on request; otherwise the best one counts', () => {
  const references = ['rain fell', 'heavy snow fell overnight'];
  expect(one('rouge_1', 'rain fell', references).f1).toBe(1);
  expect(one('rouge_1', 'rain fell', references, { pooled: true })).toMatchObject({
    precision: 3 / 4,
    recall: 3 / 6,
  });
});

test('BLEU takes the characters of a script without spaces as its tokens', () => {
  expect(bleu('会议推迟到周五', '会议推迟到周六')).toBeCloseTo(bleu('a b c d e f g', 'a b c d e f h'), 12);
});

test('texts of 10,000 words are scored exactly', () => {
  const long = 'tick tock '.repeat(5000);
  const scores = rouge(long, `tock ${long.slice(0, -5)}`, { kinds: ['rouge_l', 'rouge_lsum', 'rouge_s'] });
  expect([scores.rouge_l.f1, scores.rouge_lsum.f1]).toEqual(
    [0.9999, 0.9999].map((f1) => expect.closeTo(f1, 12)),
  );
  expect(scores.rouge_s.recall).toBe(1 - 5000 / 49_995_000);
});

test.each([
  [() => one('rouge_w', 'a', 'a'), /rouge_w is not a kind of ROUGE/],
  [() => one('rouge_0', 'a', 'a'), /rouge_0 is not a kind of ROUGE/],
  [() => rouge('a', []), /at least one reference/],
  [() => bleu(undefined, 'a'), /all strings/],
  [() => rouge('a '.repeat(10_001), 'a'), /up to 10000 words/],
])('a bad argument is named: %#', (call, message) => expect(call).toThrow(message));
