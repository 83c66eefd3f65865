import type { Prompt } from '../../schemas/rows.ts';
import { sumBy } from '../statistics/aggregates.ts';
import { Text } from '../text/text.ts';
import { CAPITAL, NONE, type Vocabulary, vocabularyFor } from '../text/vocabulary.ts';

/** Text without punctuation is taken in pieces of this many words, which also bounds TCOR's pairs. */
const LONGEST_SENTENCE = 120;

/** A hard-wrapped line: it fills a page's width, and its sentence continues on the next. */
const WRAPPED_LINE = /^(.{55,85})\r?\n(?=[\p{L}"'“].{0,85}$)/gmu;

export interface Sentence {
  raw: string;
  /** The ids of its words as spelt, and in lower case. */
  cased: Int32Array;
  words: Int32Array;
  /** The stems of the words that are not stop words. */
  terms: Int32Array;
  /** Its index among all sentences, its document's index, and its index within that document. */
  index: number;
  document: number;
  position: number;
}

/** A prompt's documents, read into sentences. */
export interface Source {
  prompt: Prompt;
  vocabulary: Vocabulary;
  sentences: Sentence[];
}

export function termsOf(words: Int32Array, vocabulary: Vocabulary): Int32Array {
  return words.map((word) => vocabulary.term(word)).filter((term) => term !== NONE);
}

export function totalWords(sentences: readonly Sentence[]): number {
  return sumBy(sentences, ({ words }) => words.length);
}

/** Where each of the words that were read from `raw` ends in it. */
export function wordEnds(raw: string, cased: Int32Array, vocabulary: Vocabulary): number[] {
  let end = 0;
  return Array.from(cased, (id) => {
    const word = vocabulary.spell(id);
    end = raw.indexOf(word, end) + word.length;
    return end;
  });
}

function* piecesOf(text: Text): Generator<[raw: string, firstWord: number, endWord: number]> {
  for (const [s, raw] of text.sentences().entries()) {
    const [first, end] = [text.sentenceBounds[s], text.sentenceBounds[s + 1]];
    if (end - first <= LONGEST_SENTENCE) {
      yield [raw, first, end];
      continue;
    }
    const offsets = [0, ...wordEnds(raw, text.cased.subarray(first, end - 1), text.vocabulary)];
    for (let word = first; word < end; word += LONGEST_SENTENCE) {
      const piece = raw.slice(offsets[word - first], offsets[word - first + LONGEST_SENTENCE]);
      yield [piece.trim(), word, Math.min(word + LONGEST_SENTENCE, end)];
    }
  }
}

export function readSource(prompt: Prompt): Source {
  const vocabulary = vocabularyFor(prompt.language);
  const sentences: Sentence[] = [];
  prompt.source.forEach((body, document) => {
    const text = new Text(body.replace(WRAPPED_LINE, '$1 '), vocabulary);
    let position = 0;
    for (const [raw, first, end] of piecesOf(text)) {
      const words = text.words.subarray(first, end);
      sentences.push({
        raw,
        cased: text.cased.subarray(first, end),
        words,
        terms: termsOf(words, vocabulary),
        index: sentences.length,
        document,
        position: position++,
      });
    }
  });
  return { prompt, vocabulary, sentences };
}

/** The terms of what was asked for: the query, and any keywords and entities. */
export function askedTerms({ prompt, vocabulary }: Source): Int32Array {
  const { query, controls } = prompt;
  const asked = [query ?? '', ...(controls?.keywords ?? []), ...(controls?.entities ?? [])];
  return termsOf(new Text(asked.join(' '), vocabulary).words, vocabulary);
}

type Words = Pick<Sentence, 'cased' | 'words'>;

/** Runs of capitalised words. One that only opens the sentence is no evidence of a name. */
export function namesIn({ cased, words }: Words, vocabulary: Vocabulary): Int32Array[] {
  const names: Int32Array[] = [];
  for (let start = 0, end = 0; start < words.length; start = ++end) {
    while (
      end < words.length &&
      vocabulary.flags(cased[end]) & CAPITAL &&
      vocabulary.term(words[end]) !== NONE
    )
      end++;
    if (end > Math.max(start, 1)) names.push(cased.subarray(start, end));
  }
  return names;
}

/** The words of those names, in lower case. */
export function nameWords(text: Words, vocabulary: Vocabulary): number[] {
  return namesIn(text, vocabulary).flatMap((name) => Array.from(name, (id) => vocabulary.lower(id)));
}
