import { sentenceBleu } from '../../text/bleu.ts';
import type { Rouge, RougeScore } from '../../text/rouge.ts';
import { type Declaration, family, type Metric, SHARE } from '../metric.ts';

type RougeKind = [name: string, units: string, compute: (rouge: Rouge) => RougeScore, ofF1?: Partial<Metric>];

const WELL_KNOWN: Partial<Metric> = { roles: ['thesis', 'familiar'] };

const ROUGE_KINDS: readonly RougeKind[] = [
  ['rouge_1', 'words', (rouge) => rouge.n(1), { ...WELL_KNOWN, chartRank: 1 }],
  ['rouge_2', 'bigrams', (rouge) => rouge.n(2), WELL_KNOWN],
  ['rouge_l', 'the longest common subsequence', (rouge) => rouge.l(), WELL_KNOWN],
  ['rouge_lsum', 'common subsequences, line by line', (rouge) => rouge.lsum()],
  ['rouge_s', 'ordered word pairs at any distance', (rouge) => rouge.s()],
  ['rouge_su4', 'words, and ordered pairs at most four words apart', (rouge) => rouge.su(4)],
];

const ROUGE_PARTS = [
  ['', 'f1', 'F1'],
  ['_precision', 'precision', 'Precision'],
  ['_recall', 'recall', 'Recall'],
] as const;

export const referenceMetrics: Metric[] = family(
  'reference overlap',
  { needs: ['references'], range: SHARE },
  [
    ...ROUGE_KINDS.flatMap(([name, units, compute, ofF1], kind) =>
      ROUGE_PARTS.map(
        ([suffix, part, label]): Declaration => ({
          name: name + suffix,
          ...(part === 'f1' && ofF1),
          rougeSettings: ['stem', 'pooled'],
          description: `${label} against the reference, on ${units}.`,
          measure: (context) => context.rouge(kind, compute)[part],
        }),
      ),
    ),
    {
      name: 'bleu',
      roles: ['thesis', 'familiar'],
      chartRank: 5,
      description: 'Sentence BLEU: precision on runs of one to four tokens, with a penalty for being short.',
      measure: ({ text, promptIndex }) => sentenceBleu(text.raw, promptIndex.bleuReferences, text.vocabulary),
    },
  ],
);
