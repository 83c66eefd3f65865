import { countCharacters } from '../../text/characters.ts';
import type { Text } from '../../text/text.ts';
import { AMOUNT, family, type Metric } from '../metric.ts';

function countLetters({ words, vocabulary }: Text): number {
  let count = 0;
  for (let i = 0; i < words.length; i++) count += vocabulary.letters(words[i]);
  return count;
}

function countSyllables({ words, vocabulary }: Text): number {
  let count = 0;
  for (let i = 0; i < words.length; i++) count += vocabulary.syllables(words[i]);
  return count;
}

function countWordsOf({ words, vocabulary }: Text, leastSyllables: number): number {
  let count = 0;
  for (let i = 0; i < words.length; i++) if (vocabulary.syllables(words[i]) >= leastSyllables) count++;
  return count;
}

export const lengthMetrics: Metric[] = family('length and readability', [
  {
    name: 'words',
    needs: [],
    range: AMOUNT,
    description: 'Number of words.',
    measure: ({ text }) => text.words.length,
  },
  {
    name: 'sentences',
    needs: [],
    range: AMOUNT,
    description: 'Number of sentences.',
    measure: ({ text }) => text.sentenceCount,
  },
  {
    name: 'characters',
    needs: [],
    range: AMOUNT,
    description: 'Number of characters, spaces included.',
    measure: ({ text }) => countCharacters(text.raw),
  },
  {
    name: 'letters',
    needs: [],
    range: AMOUNT,
    description: 'Number of letters.',
    measure: ({ text }) => countLetters(text),
  },
  {
    name: 'syllables',
    needs: ['English or Spanish'],
    range: AMOUNT,
    description: 'Number of syllables.',
    measure: ({ text }) => countSyllables(text),
  },
  {
    name: 'polysyllables',
    needs: ['English or Spanish'],
    range: AMOUNT,
    description: 'Number of words with three syllables or more.',
    measure: ({ text }) => countWordsOf(text, 3),
  },
  {
    name: 'monosyllables',
    needs: ['English or Spanish'],
    range: AMOUNT,
    description: 'Number of words with one syllable.',
    measure: ({ text }) => text.words.length - countWordsOf(text, 2),
  },
  {
    name: 'flesch',
    needs: ['English or Spanish'],
    range: [Number.NEGATIVE_INFINITY, 146],
    description: 'Flesch reading ease: higher for shorter sentences and shorter words.',
    measure({ text }): number {
      const words = text.words.length;
      const { readability } = text.vocabulary.language;
      return readability?.ease(words / text.sentenceCount, countSyllables(text) / words) ?? Number.NaN;
    },
  },
]);
