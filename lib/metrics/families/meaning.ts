import { cosine } from '../../neural/embedding.ts';
import { max, mean, min } from '../../statistics/aggregates.ts';
import { COSINE, family, type Metric, SHARE } from '../metric.ts';
import type { MetricContext } from '../metric-context.ts';

function meaningRepetition({ embeddings }: MetricContext): number {
  const { sentences } = embeddings.text;
  return max(sentences.flatMap((later, s) => sentences.slice(0, s).map((earlier) => cosine(earlier, later))));
}

function meaningFlow({ embeddings }: MetricContext): number {
  const { sentences } = embeddings.text;
  return mean(sentences.slice(1).map((sentence, s) => cosine(sentences[s], sentence)));
}

function referenceCoverage({ embeddings: { text, references } }: MetricContext): number {
  const nearest = (theirs: Float32Array): number =>
    Math.max(0, ...text.sentences.map((ours) => cosine(ours, theirs)));
  return mean(references.map(({ sentences }) => mean(sentences.map(nearest))).filter(Number.isFinite));
}

const DEFAULTS = { needs: ['source'], range: COSINE, usesEncoder: true } as const;

export const meaningMetrics: Metric[] = family('meaning', DEFAULTS, {
  source_cosine: {
    roles: ['thesis', 'familiar'],
    chartRank: 2,
    description: 'How close the text is in meaning to the whole source.',
    measure: ({ embeddings }) => cosine(embeddings.text.whole, embeddings.source.whole),
  },
  reference_cosine: {
    roles: ['thesis', 'familiar'],
    needs: ['references'],
    description: 'How close the text is in meaning to the nearest reference.',
    measure: ({ embeddings }) =>
      max(embeddings.references.map(({ whole }) => cosine(embeddings.text.whole, whole))),
  },
  title_cosine: {
    needs: ['title'],
    description: 'How close the text is in meaning to the title.',
    measure: ({ embeddings }) => cosine(embeddings.text.whole, embeddings.title.whole),
  },
  opening_cosine: {
    description:
      "How close the text's first sentence is in meaning to the whole source: does it lead with the point?",
    measure: ({ embeddings: { text, source } }) => cosine(text.sentences.at(0) ?? text.whole, source.whole),
  },
  meaning_coverage: {
    range: SHARE,
    description: "How close each source sentence is to the text's nearest sentence, on average.",
    measure: ({ embeddings }) => mean(embeddings.coverage),
  },
  reference_meaning_coverage: {
    needs: ['references'],
    range: SHARE,
    description: "How close each sentence of the references is to the text's nearest sentence, on average.",
    measure: referenceCoverage,
  },
  meaning_support: {
    range: SHARE,
    description: "How close each of the text's sentences is to the nearest source sentence, on average.",
    measure: ({ embeddings }) => mean(embeddings.support),
  },
  weakest_meaning_support: {
    range: SHARE,
    description: "How close the text's worst sentence is to the nearest source sentence.",
    measure: ({ embeddings }) => min(embeddings.support),
  },
  meaning_repetition: {
    needs: [],
    description: "How close in meaning the text's two most alike sentences are.",
    measure: meaningRepetition,
  },
  meaning_flow: {
    needs: [],
    description: 'How close in meaning each sentence is to the one before, on average.',
    measure: meaningFlow,
  },
});
