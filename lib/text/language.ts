import { english } from './english.ts';
import type { Language } from './language-rules.ts';
import { spanish } from './spanish.ts';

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
