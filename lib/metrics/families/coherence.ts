import { mean } from '../../statistics/aggregates.ts';
import { kindOf, LETTER, TERMINATOR, UNSPACED_TERMINATOR } from '../../text/characters.ts';
import { integers } from '../../text/integers.ts';
import { BACK_REFERENCE } from '../../text/vocabulary.ts';
import { family, type Metric, SHARE } from '../metric.ts';
import type { MetricContext } from '../metric-context.ts';

function isUnfinished(raw: string): boolean {
  for (let i = raw.length - 1; i >= 0; i--) {
    const kind = kindOf(raw.charCodeAt(i));
    if (kind >= LETTER) break;
    if (kind === TERMINATOR || kind === UNSPACED_TERMINATOR) return false;
  }
  return true;
}

function linkedSentences({ text, termIndex }: MetricContext): number {
  const { entries, bounds } = termIndex;
  const seen = integers(termIndex.content.size);
  let linked = 0;
  for (let s = 0; s < text.sentenceCount; s++) {
    let isLinked = false;
    for (let entry = bounds[s]; entry < bounds[s + 1]; entry++) {
      isLinked ||= seen[entries[entry]] === s;
      seen[entries[entry]] = s + 1;
    }
    const opening = text.words[text.sentenceBounds[s]];
    if (s > 0 && (isLinked || text.vocabulary.flags(opening) & BACK_REFERENCE)) linked++;
  }
  return text.sentenceCount > 1 ? linked / (text.sentenceCount - 1) : Number.NaN;
}

/** Where in the source each sentence comes from, from 0 to 1, for those that match one. */
function sourcePositions({ alignment, source }: MetricContext): number[] {
  const last = source.text.sentenceCount - 1 || 1;
  return alignment.filter(({ shared }) => shared > 0).map(({ sentence }) => sentence / last);
}

function sourceOrder(context: MetricContext): number {
  const places = sourcePositions(context);
  return mean(places.slice(1).map((place, s) => Number(place >= places[s])));
}

const DEFAULTS = { needs: [], range: SHARE } as const;

export const coherenceMetrics: Metric[] = family('coherence', DEFAULTS, {
  unfinished_ending: {
    roles: ['defect'],
    description:
      '1 if no full stop, question mark or exclamation mark follows the last word, unless it ends a list that has none.',
    measure: ({ text, output }) => Number(output.ending !== 'item' && isUnfinished(text.raw)),
  },
  dangling_opening: {
    roles: ['defect'],
    needs: ['English or Spanish'],
    description: '1 if the text opens with a word that points back at nothing, such as "he" or "but".',
    measure: ({ text: { words, vocabulary } }) =>
      Number(words.length > 0 && (vocabulary.flags(words[0]) & BACK_REFERENCE) !== 0),
  },
  has_question: {
    description: '1 if the text asks a question.',
    measure: ({ text }) => Number(/[?？؟]/.test(text.raw)),
  },
  linked_sentences: {
    description:
      'Share of sentences that take up the one before, by a content word or an opening such as "he".',
    measure: linkedSentences,
  },
  source_order: {
    needs: ['source'],
    description: "Share of steps from one sentence to the next that keep the source's order.",
    measure: sourceOrder,
  },
  opening_position: {
    needs: ['source'],
    description: "Where in the source the text's first sentence comes from: 0 is the start, 1 the end.",
    measure: (context) => sourcePositions(context).at(0) ?? Number.NaN,
  },
  source_position: {
    needs: ['source'],
    description: "Where in the source the text's sentences come from on average: 0 is the start, 1 the end.",
    measure: (context) => mean(sourcePositions(context)),
  },
});
