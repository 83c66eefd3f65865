import type { Order } from '../../../schemas/config/summarize.ts';
import { documentDates } from '../dates.ts';
import { Tfidf } from '../extract/tfidf.ts';
import { nameWords, type Source, termsOf } from '../source.ts';
import type { Selection } from './budget.ts';

/** Starts with the first sentence, and goes on each time to the one most like the last. */
function chain(selections: Selection[], space: Tfidf): Selection[] {
  const left = new Set(selections.keys());
  const ordered: Selection[] = [];
  for (let last = 0; left.delete(last); ) {
    ordered.push(selections[last]);
    const cosines = space.cosines(space.dense(last));
    last = [...left].reduce((best, i) => (best < 0 || cosines[i] > cosines[best] ? i : best), -1);
  }
  return ordered;
}

/** The sentences with only the terms that are, somewhere in the source, part of a name. */
function spaceOfNames(selections: Selection[], { sentences, vocabulary }: Source): Tfidf {
  const words = Int32Array.from(sentences.flatMap((sentence) => nameWords(sentence, vocabulary)));
  const named = new Set(termsOf(words, vocabulary));
  const isNamed = (term: number): boolean => named.has(term);
  return new Tfidf(selections.map(({ sentence }) => ({ terms: sentence.terms.filter(isNamed) })));
}

/** Orders sentences that come best first. */
export function orderSentences(selections: Selection[], order: Order, source: Source): Selection[] {
  const inSource = selections.toSorted((a, b) => a.sentence.index - b.sentence.index);
  switch (order) {
    case 'rank':
      return selections;
    case 'source':
      return inSource;
    case 'date': {
      const dates = documentDates(source.prompt.source);
      return inSource.sort((a, b) => dates[a.sentence.document] - dates[b.sentence.document]);
    }
    case 'similarity':
      return chain(inSource, new Tfidf(inSource.map(({ sentence }) => sentence)));
    case 'entity':
      return chain(inSource, spaceOfNames(inSource, source));
  }
}
