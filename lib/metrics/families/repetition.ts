import { integers } from '../../text/integers.ts';
import { Ngrams } from '../../text/ngrams.ts';
import { family, type Metric, SHARE } from '../metric.ts';
import type { MetricContext } from '../metric-context.ts';

const PASSAGE = 6;

function repeated(ngrams: Ngrams, n: number): number {
  const all = ngrams.at[n - 1].length;
  return all && 1 - ngrams.distinct[n - 1] / all;
}

function repeatedSentence({ text, termIndex }: MetricContext): number {
  const ids = integers(termIndex.content.size);
  for (let term = 0; term < ids.length; term++) ids[term] = term;
  let most = 0;
  for (let s = 1; s < text.sentenceCount; s++) {
    const { shared } = termIndex.closest(termIndex, s, ids, s);
    if (shared > 0) most = Math.max(most, shared / termIndex.sizeOf(s));
  }
  return most;
}

const DEFAULTS = { needs: [], range: SHARE } as const;

export const repetitionMetrics: Metric[] = family('repetition', DEFAULTS, {
  repeated_bigrams: {
    description: 'Share of bigrams that the text has already used.',
    measure: ({ text }) => repeated(text.ngrams, 2),
  },
  repeated_trigrams: {
    description: 'Share of trigrams that the text has already used.',
    measure: ({ text }) => repeated(text.ngrams, 3),
  },
  repeated_passages: {
    roles: ['defect', 'loop'],
    description: 'Share of six-word runs that the text has already used: near 0 unless it loops.',
    // Most texts repeat no trigram, and so no longer run.
    measure: ({ text }) => repeated(text.ngrams, 3) && repeated(new Ngrams(text.words, PASSAGE), PASSAGE),
  },
  repeated_sentence: {
    description: "The largest share of a sentence's content words that one earlier sentence already had.",
    measure: repeatedSentence,
  },
  type_token_ratio: {
    description: 'Distinct words over all words.',
    measure: ({ text }) => text.ngrams.distinct[0] / text.words.length,
  },
});
