import { sentenceBleu } from '../../text/bleu.ts';
import type { Rouge, RougeScore } from '../../text/rouge.ts';
import { family, type Metric, SHARE } from '../metric.ts';

const ROUGE_KINDS: readonly [name: string, units: string, compute: (rouge: Rouge) => RougeScore][] = [
  ['rouge_1', 'words', (rouge) => rouge.n(1)],
  ['rouge_2', 'bigrams', (rouge) => rouge.n(2)],
  ['rouge_l', 'the longest common subsequence', (rouge) => rouge.l()],
  ['rouge_lsum', 'common subsequences, line by line', (rouge) => rouge.lsum()],
  ['rouge_s', 'ordered word pairs at any distance', (rouge) => rouge.s()],
  ['rouge_su4', 'words, and ordered pairs at most four words apart', (rouge) => rouge.su(4)],
];

const ROUGE_PARTS = [
  ['', 'f1', 'F1'],
  ['_precision', 'precision', 'Precision'],
  ['_recall', 'recall', 'Recall'],
] as const;

export const referenceMetrics: Metric[] = family('reference overlap', [
  ...ROUGE_KINDS.flatMap(([name, units, compute], kind) =>
    ROUGE_PARTS.map(
      ([suffix, part, label]): Omit<Metric, 'family'> => ({
        name: name + suffix,
        needs: ['references'],
        range: SHARE,
        description: `${label} against the reference, on ${units}.`,
        measure: (subject) => subject.rouge(kind, compute)[part],
      }),
    ),
  ),
  {
    name: 'bleu',
    needs: ['references'],
    range: SHARE,
    description: 'Sentence BLEU: precision on runs of one to four tokens, with a penalty for being short.',
    measure: ({ text, background }) => sentenceBleu(text.raw, background.bleuReferences, text.vocabulary),
  },
]);
