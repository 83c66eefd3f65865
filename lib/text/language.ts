import { english } from './english.ts';
import { type Language, wordList } from './language-rules.ts';
import { NUMBER_WORDS } from './number-words.ts';
import { spanish } from './spanish.ts';

const other: Language = {
  stopWords: new Set(),
  negations: new Set(),
  abbreviations: new Set(),
  endsBeforeCapital: true,
  backReferences: new Set(),
  pronouns: [],
  numerals: [],
  numberWords: NUMBER_WORDS.other,
  stem: (word) => word,
  readability: null,
};

const german: Language = {
  ...other,
  abbreviations: wordList('bzw ca dr evtl ggf inkl mio mrd nr prof sog st tsd vgl z b u'),
  hasOrdinalPeriod: true,
};

const withPlainNames: Language = {
  ...other,
  abbreviations: wordList('dhr dott dr dra mevr mlle mme prof sig sr sra st'),
  hasPlainNames: true,
};

/** Arabic and Hebrew script write the same word with or without its vowels. */
const withOptionalVowels: Language = {
  ...other,
  fold: (word) => word.replace(/[\p{M}\u0640]/gu, '') || word,
};

/** Korean attaches particles to its nouns, and forms most verbs from a noun and "do" or "become". */
const KOREAN_ENDING =
  /(?<=..)(?:(?:에서|에게|으로|부터|까지|[에로와과])[는도의]?|[은는이가을를의]|[하한합했되된됩됐].*)$/;
const korean: Language = { ...other, fold: (word) => word.replace(KOREAN_ENDING, '') };

const LANGUAGES = new Map(
  Object.entries({ en: english, es: spanish, de: german, ko: korean })
    .concat([...wordList('ca da fr id it ms nb nl nn no pt sv tl vi')].map((tag) => [tag, withPlainNames]))
    .concat([...wordList('ar fa he ur')].map((tag) => [tag, withOptionalVowels])),
);

/** A BCP 47 tag without its script and region: `es` for `es-MX`. */
export function baseOf(tag: string): string {
  return (tag.length === 2 ? tag : tag.split(/[^a-z]/i, 1)[0]).toLowerCase();
}

/** By BCP 47 tag, such as `en` or `es-MX`. */
export function languageOf(tag: string): Language {
  return LANGUAGES.get(baseOf(tag)) ?? other;
}
