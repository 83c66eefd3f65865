import { mean, min, sumBy } from '../../statistics/aggregates.ts';
import { FIRST_PRONOUN, NONE } from '../../text/vocabulary.ts';
import { AMOUNT, type Declaration, family, type Metric, SHARE } from '../metric.ts';
import type { MetricContext } from '../metric-context.ts';
import { AFFIRMED, NEGATED } from '../term-index.ts';
import { unsupportedNames, unsupportedNumbers } from '../unsupported.ts';

function shareFound(ids: Int32Array, start: number, end: number): number {
  let found = 0;
  for (let i = start; i < end; i++) if (ids[i] !== NONE) found++;
  return found / (end - start);
}

/** Missing for a text too short to have such an n-gram; 0 for one with no words, like any overlap. */
function supported(n: number, units: string): Declaration {
  return {
    description: `Share of the text's ${units} that are in the source.`,
    measure: ({ text, inSource }) =>
      text.words.length && shareFound(inSource[n - 1], 0, inSource[n - 1].length),
  };
}

function weakestSentence({ text, inSource }: MetricContext): number {
  const bounds = text.sentenceBounds;
  const shares: number[] = [];
  for (let s = 1; s < bounds.length; s++) {
    if (bounds[s] - bounds[s - 1] > 1) shares.push(shareFound(inSource[1], bounds[s - 1], bounds[s] - 1));
  }
  return min(shares);
}

/** For each sentence with content, the share of it that one source sentence holds. */
function groundings({ alignment, termIndex }: MetricContext): number[] {
  return alignment.map(({ shared }, s) => shared / termIndex.sizeOf(s)).filter(Number.isFinite);
}

/** The sentence that holds a word, by bisection. */
function sentenceAt(bounds: readonly number[], word: number): number {
  let low = 0;
  for (let high = bounds.length - 1; high - low > 1; ) {
    const middle = (low + high) >> 1;
    if (bounds[middle] <= word) low = middle;
    else high = middle;
  }
  return low;
}

function splices({ text, source, fragments }: MetricContext): number {
  const [ours, theirs] = [text.sentenceBounds, source.text.sentenceBounds];
  const runs = fragments.filter(({ origin }) => origin >= 0);
  let count = 0;
  for (let i = 1; i < runs.length; i++) {
    const { start, origin, length } = runs[i - 1];
    const inOneSentence = sentenceAt(ours, start + length - 1) === sentenceAt(ours, runs[i].start);
    if (inOneSentence && sentenceAt(theirs, origin + length - 1) !== sentenceAt(theirs, runs[i].origin))
      count++;
  }
  return count && count / text.sentenceCount;
}

function unsupportedPronouns({ termIndex, source }: MetricContext): number {
  let count = 0;
  for (let bit = FIRST_PRONOUN; bit <= termIndex.flags; bit <<= 1) {
    if (termIndex.flags & ~source.termIndex.flags & bit) count++;
  }
  return count;
}

function negationMismatches({ termIndex, source, termsInSource }: MetricContext): number {
  const isMismatch = (theirs: number, term: number): boolean =>
    theirs !== NONE && (termIndex.uses[term] & ~source.termIndex.uses[theirs] & (AFFIRMED | NEGATED)) !== 0;
  return sumBy(termsInSource, (theirs, term) => Number(isMismatch(theirs, term)));
}

const DEFAULTS = { needs: ['source'], range: SHARE } as const;

export const faithfulnessMetrics: Metric[] = family('faithfulness', DEFAULTS, {
  supported_words: supported(1, 'words'),
  supported_bigrams: supported(2, 'bigrams'),
  supported_trigrams: supported(3, 'trigrams'),
  weakest_support: {
    description: "Share of bigrams that are in the source, for the text's worst sentence.",
    measure: weakestSentence,
  },
  grounding: {
    description:
      "Share of a sentence's content words that a single source sentence holds, averaged over the text.",
    measure: (context) => mean(groundings(context)),
  },
  weakest_grounding: {
    description: "Share of content words that a single source sentence holds, for the text's worst sentence.",
    measure: (context) => min(groundings(context)),
  },
  copy_density: {
    range: AMOUNT,
    description: 'Length of the run copied from the source that a word is part of, averaged over the words.',
    measure: ({ text, fragments }) =>
      sumBy(fragments, ({ length }) => length * length) / (text.words.length || 1),
  },
  splices: {
    range: AMOUNT,
    description: 'How often a sentence joins phrases copied from different source sentences, on average.',
    measure: splices,
  },
  unsupported_numbers: {
    roles: ['defect'],
    range: AMOUNT,
    description: 'Numbers, amounts, dates and times in the text whose value the source lacks.',
    measure: unsupportedNumbers,
  },
  unsupported_names: {
    roles: ['defect'],
    range: AMOUNT,
    needs: ['source', 'capitalised names'],
    description: 'Words of names in the text that the source lacks.',
    measure: unsupportedNames,
  },
  unsupported_pronouns: {
    roles: ['defect'],
    needs: ['source', 'English'],
    range: [0, 5],
    description: 'How many of I, we, you, he and she the text uses, in any form, and the source never does.',
    measure: unsupportedPronouns,
  },
  negation_mismatches: {
    roles: ['defect'],
    range: AMOUNT,
    needs: ['source', 'English or Spanish'],
    description: 'Content words that the text negates and the source only affirms, or the reverse.',
    measure: negationMismatches,
  },
});
