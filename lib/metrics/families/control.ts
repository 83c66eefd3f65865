import { cosine } from '../../neural/embedding.ts';
import { mean } from '../../statistics/aggregates.ts';
import type { Text } from '../../text/text.ts';
import { AMOUNT, COSINE, family, type Metric, SHARE } from '../metric.ts';
import { recall } from './coverage.ts';

/** The share of phrases whose words occur in a row. Ids are joined into strings, for the native search. */
function shareOfPhrases(text: Text, phrases: readonly Text[], idsOf: (text: Text) => Int32Array): number {
  const join = (one: Text): string => ` ${idsOf(one).join(' ')} `;
  const joined = join(text);
  const ids = new Set(idsOf(text));
  const occurs = (phrase: Text): boolean =>
    idsOf(phrase).every((id) => ids.has(id)) && (phrase.words.length === 1 || joined.includes(join(phrase)));
  return mean(phrases.filter(({ words }) => words.length > 0).map((phrase) => Number(occurs(phrase))));
}

/** Words as people count them: those that a hyphen, an apostrophe or a number's separator joins are one. */
function countWrittenWords({ raw, starts }: Text): number {
  const isJoined = (start: number): boolean =>
    /^\S[-'’.,:/&@_]$/.test(raw.slice(Math.max(0, start - 2), start));
  return starts.filter((start, i) => i === 0 || !isJoined(start)).length;
}

const DEFAULTS = { needs: [], range: SHARE } as const;

export const controlMetrics: Metric[] = family('control', DEFAULTS, {
  query_coverage: {
    needs: ['query'],
    description: "Share of the query's content words that the text has.",
    measure: ({ text, promptIndex }) => recall(text, promptIndex.query),
  },
  query_cosine: {
    needs: ['query'],
    usesEncoder: true,
    range: COSINE,
    description: 'How close the text is in meaning to the query.',
    measure: ({ embeddings }) => cosine(embeddings.text.whole, embeddings.query.whole),
  },
  keyword_coverage: {
    needs: ['controls.keywords'],
    description: 'Share of the requested keywords that the text has, in any inflection.',
    measure: ({ text, promptIndex }) => shareOfPhrases(text, promptIndex.keywords, (one) => one.stems()),
  },
  entity_coverage: {
    needs: ['controls.entities'],
    description: 'Share of the requested entities that the text names, word for word.',
    measure: ({ text, promptIndex }) => shareOfPhrases(text, promptIndex.entities, (one) => one.words),
  },
  length_error: {
    needs: ['controls.words'],
    range: AMOUNT,
    description:
      'Distance from the requested number of words, as a share of it. "Didn\'t" and "1,200" are one each.',
    measure: ({ text, promptIndex }) =>
      Math.abs(countWrittenWords(text) / (promptIndex.prompt.controls?.words ?? 0) - 1),
  },
});
