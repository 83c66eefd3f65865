import { mean, sumBy } from '../../statistics/aggregates.ts';
import type { Text } from '../../text/text.ts';
import { family, type Metric, SHARE } from '../metric.ts';
import type { MetricContext } from '../metric-context.ts';
import { IN_ENDING, IN_OPENING } from '../term-index.ts';

/** The share of another text's distinct terms that this text has. */
export function recall(text: Text, { content }: Text): number {
  let found = 0;
  for (let term = 0; term < content.size; term++) if (text.content.idOf(content.wordOf(term)) >= 0) found++;
  return found / content.size;
}

/** The same for the source's terms that have one of these uses. */
function recallOfUse({ source, covered }: MetricContext, use: number): number {
  const { uses } = source.termIndex;
  let all = 0;
  let found = 0;
  for (let term = 0; term < uses.length; term++) {
    const counts = Number((uses[term] & use) !== 0);
    all += counts;
    found += counts * covered[term];
  }
  return found / all;
}

function weightedRecall({ source, covered }: MetricContext): number {
  const { counts, size } = source.termIndex.content;
  let all = 0;
  let found = 0;
  for (let term = 0; term < size; term++) {
    all += counts[term];
    found += counts[term] * covered[term];
  }
  return found / all;
}

function sentenceRecall({ source, covered }: MetricContext): number {
  const { entries, bounds } = source.termIndex;
  let sentences = 0;
  let sum = 0;
  for (let s = 0; s + 1 < bounds.length; s++) {
    if (bounds[s] === bounds[s + 1]) continue;
    let found = 0;
    for (let entry = bounds[s]; entry < bounds[s + 1]; entry++) found += covered[entries[entry]];
    sum += found / (bounds[s + 1] - bounds[s]);
    sentences++;
  }
  return sum / sentences;
}

function topicFocus({ source, termsInSource }: MetricContext): number {
  const { counts } = source.termIndex.content;
  const topical = sumBy(termsInSource, (term) => Number(term >= 0 && counts[term] > 1));
  return topical && topical / termsInSource.length;
}

const DEFAULTS = { needs: ['source'], range: SHARE } as const;

export const coverageMetrics: Metric[] = family('coverage', DEFAULTS, {
  source_coverage: {
    description: "Share of the source's distinct content words that the text has.",
    measure: (context) => recallOfUse(context, ~0),
  },
  weighted_coverage: {
    description:
      "Share of the source's content words that the text has, each counted as often as the source uses it.",
    measure: weightedRecall,
  },
  opening_coverage: {
    description: "Share of the content words in the source's first quarter that the text has.",
    measure: (context) => recallOfUse(context, IN_OPENING),
  },
  ending_coverage: {
    description: "Share of the content words in the source's last quarter that the text has.",
    measure: (context) => recallOfUse(context, IN_ENDING),
  },
  sentence_coverage: {
    description: "Share of a source sentence's content words that the text has, averaged over the sentences.",
    measure: sentenceRecall,
  },
  title_coverage: {
    needs: ['title'],
    description: "Share of the title's content words that the text has.",
    measure: ({ text, promptIndex }) => recall(text, promptIndex.title),
  },
  reference_coverage: {
    needs: ['references'],
    description: "Share of a reference's content words that the text has, averaged over the references.",
    measure: ({ text, promptIndex }) =>
      mean(promptIndex.references.map((reference) => recall(text, reference)).filter(Number.isFinite)),
  },
  topic_focus: {
    description: "Share of the text's distinct content words that the source uses more than once.",
    measure: topicFocus,
  },
});
