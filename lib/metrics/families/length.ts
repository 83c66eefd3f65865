import { sumBy } from '../../statistics/aggregates.ts';
import { countCharacters } from '../../text/characters.ts';
import type { Text } from '../../text/text.ts';
import { AMOUNT, family, type Metric } from '../metric.ts';

function countSyllables({ words, vocabulary }: Text): number {
  return sumBy(words, (word) => vocabulary.syllables(word));
}

function countWordsOf({ words, vocabulary }: Text, leastSyllables: number): number {
  return sumBy(words, (word) => Number(vocabulary.syllables(word) >= leastSyllables));
}

const DEFAULTS = { needs: [], range: AMOUNT, roles: ['length', 'thesis'] } as const;

export const lengthMetrics: Metric[] = family('length and readability', DEFAULTS, {
  words: {
    roles: ['length', 'thesis', 'familiar'],
    chartRank: 4,
    description: 'Number of words.',
    measure: ({ text }) => text.words.length,
  },
  sentences: {
    description: 'Number of sentences.',
    measure: ({ text }) => text.sentenceCount,
  },
  characters: {
    roles: ['length', 'length-control', 'thesis'],
    description: 'Number of characters, spaces included.',
    measure: ({ text }) => countCharacters(text.raw),
  },
  letters: {
    description: 'Number of letters.',
    measure: ({ text: { cased, vocabulary } }) => sumBy(cased, (word) => vocabulary.letters(word)),
  },
  syllables: {
    needs: ['English or Spanish'],
    description: 'Number of syllables.',
    measure: ({ text }) => countSyllables(text),
  },
  polysyllables: {
    needs: ['English or Spanish'],
    description: 'Number of words with three syllables or more.',
    measure: ({ text }) => countWordsOf(text, 3),
  },
  monosyllables: {
    needs: ['English or Spanish'],
    description: 'Number of words with one syllable.',
    measure: ({ text }) => text.words.length - countWordsOf(text, 2),
  },
  flesch: {
    roles: ['thesis'],
    needs: ['English or Spanish'],
    range: [Number.NEGATIVE_INFINITY, 146],
    description: 'Flesch reading ease: higher for shorter sentences and shorter words.',
    measure({ text }): number {
      const words = text.words.length;
      const { readability } = text.vocabulary.language;
      return readability?.ease(words / text.sentenceCount, countSyllables(text) / words) ?? Number.NaN;
    },
  },
});
