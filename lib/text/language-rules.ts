import type { NumberWords } from './number-words.ts';

/** What the metrics know of a language. All words are in lower case. */
export interface Language {
  /** Function words, which carry little content. */
  stopWords: ReadonlySet<string>;
  negations: ReadonlySet<string>;
  /** Words whose full stop does not end a sentence. */
  abbreviations: ReadonlySet<string>;
  /** A full stop before a small letter or a digit ends no sentence. For want of a list of abbreviations. */
  endsBeforeCapital?: true;
  /** "3." means third. */
  hasOrdinalPeriod?: true;
  /** "1.250" is less than two. */
  hasDecimalPoint?: true;
  /** Names, and few other words, have capitals; and names are not inflected. */
  hasPlainNames?: true;
  /** Words that refer back to an earlier sentence, so that a text should not open with one. */
  backReferences: ReadonlySet<string>;
  /** The forms of each personal pronoun. */
  pronouns: readonly ReadonlySet<string>[];
  /** Numbers as words, each at the index of its value. */
  numerals: readonly string[];
  numberWords: NumberWords;
  /** Removes what makes no difference to a word, beside its capitals. */
  fold?(word: string): string;
  stem(word: string): string;
  /** Null where we have no rules. */
  readability: {
    syllables(word: string): number;
    ease(wordsPerSentence: number, syllablesPerWord: number): number;
  } | null;
}

/** A set from words with white space between them, which keeps long lists legible. */
export function wordList(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}
