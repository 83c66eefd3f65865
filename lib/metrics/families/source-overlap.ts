import { countCharacters } from '../../text/characters.ts';
import { integers } from '../../text/integers.ts';
import { AMOUNT, family, type Metric, SHARE } from '../metric.ts';
import type { MetricContext } from '../metric-context.ts';

function jaccard({ text, source, inSource }: MetricContext, n: number): number {
  const ids = text.ngrams.at[n - 1];
  const seen = integers(text.ngrams.size);
  let shared = 0;
  for (let i = 0; i < ids.length; i++) if (inSource[n - 1][i] >= 0 && seen[ids[i]]++ === 0) shared++;
  return shared && shared / (text.ngrams.distinct[n - 1] + source.text.ngrams.distinct[n - 1] - shared);
}

const DEFAULTS = { needs: ['source'], range: SHARE } as const;

export const sourceOverlapMetrics: Metric[] = family('source overlap', DEFAULTS, {
  jaccard_1: {
    roles: ['thesis'],
    chartRank: 3,
    description: 'Distinct words that text and source share, over those in either.',
    measure: (context) => jaccard(context, 1),
  },
  jaccard_2: {
    roles: ['thesis'],
    description: 'Distinct bigrams that text and source share, over those in either.',
    measure: (context) => jaccard(context, 2),
  },
  compression: {
    roles: ['length', 'source-indicator', 'thesis'],
    range: AMOUNT,
    description: "The text's characters over the source's.",
    measure: ({ text, source }) => countCharacters(text.raw) / source.characters,
  },
});
