import { english } from './english.ts';
import { spanish } from './spanish.ts';

/** What the metrics know of a language. All words are in lower case. */
export interface Language {
  /** Words that say little about the subject. */
  stopWords: ReadonlySet<string>;
  negations: ReadonlySet<string>;
  /** Words whose full stop does not end a sentence. */
  abbreviations: ReadonlySet<string>;
  /** Words that lean on an earlier sentence, so that a text should not open with one. */
  backReferences: ReadonlySet<string>;
  /** The forms of each personal pronoun. */
  pronouns: readonly ReadonlySet<string>[];
  /** Numbers as words, each at the index of its value. */
  numerals: readonly string[];
  stem(word: string): string;
  /** Null where we have no rules. */
  readability: {
    syllables(word: string): number;
    ease(wordsPerSentence: number, syllablesPerWord: number): number;
  } | null;
}

const other: Language = {
  stopWords: new Set(),
  negations: new Set(),
  abbreviations: new Set(),
  backReferences: new Set(),
  pronouns: [],
  numerals: [],
  stem: (word) => word,
  readability: null,
};

/** By BCP 47 tag, such as `en` or `es-MX`. */
export function languageOf(tag: string): Language {
  if (/^en(?![a-z])/i.test(tag)) return english;
  return /^es(?![a-z])/i.test(tag) ? spanish : other;
}
