import { sentenceBleu } from '../../text/bleu.ts';
import type { Rouge, RougeScore } from '../../text/rouge.ts';
import { type Declaration, family, type Metric, SHARE } from '../metric.ts';

/** One kind of ROUGE as three metrics. `ofF1` adds to the declaration of the first. */
function rougeMetrics(
  name: string,
  units: string,
  compute: (rouge: Rouge) => RougeScore,
  ofF1: Partial<Declaration> = {},
): Record<string, Declaration> {
  const declare = (part: keyof RougeScore, label: string): Declaration => ({
    rougeSettings: ['stem', 'pooled'],
    description: `${label} against the reference, on ${units}.`,
    measure: (context) => context.rouge(compute)[part],
  });
  return {
    [name]: { ...declare('f1', 'F1'), ...ofF1 },
    [`${name}_precision`]: declare('precision', 'Precision'),
    [`${name}_recall`]: declare('recall', 'Recall'),
  };
}

const roles = ['thesis', 'familiar'] as const;

const DEFAULTS = { needs: ['references'], range: SHARE } as const;

export const referenceMetrics: Metric[] = family('reference overlap', DEFAULTS, {
  ...rougeMetrics('rouge_1', 'words', (rouge) => rouge.n(1), { roles, chartRank: 1 }),
  ...rougeMetrics('rouge_2', 'bigrams', (rouge) => rouge.n(2), { roles }),
  ...rougeMetrics('rouge_l', 'the longest common subsequence', (rouge) => rouge.l(), { roles }),
  ...rougeMetrics('rouge_lsum', 'common subsequences, line by line', (rouge) => rouge.lsum()),
  ...rougeMetrics('rouge_s', 'ordered word pairs at any distance', (rouge) => rouge.s()),
  ...rougeMetrics('rouge_su4', 'words, and ordered pairs at most four words apart', (rouge) => rouge.su(4)),
  bleu: {
    roles,
    chartRank: 5,
    description: 'Sentence BLEU: precision on runs of one to four tokens, with a penalty for being short.',
    measure: ({ text, promptIndex }) => sentenceBleu(text.raw, promptIndex.bleuReferences, text.vocabulary),
  },
});
