import { isCommonEnglish } from './common-words.ts';
import { baseOf } from './language.ts';
import { wordList } from './language-rules.ts';

/** Characters in each of the three stretches that are read of a long text. */
const STRETCH = 100;
/** Fewer words than this say nothing of a language in Latin letters. */
const LEAST_WORDS = 2;
/** A text of so many words that matches no language is in one that the recogniser lacks. */
const MANY_WORDS = 12;
/** The recogniser's scores run from 0 to 1, and a language that it knows gets about 0.8. */
const LEAST_SCORE = 0.62;
const LEAST_LEAD = 0.1;

/** BCP 47's tag for a language that is not identified. */
const UNDETERMINED = 'und';
/** The recogniser's tags for languages that have several. */
const ALIASES = new Map(Object.entries({ nb: 'no', nn: 'no', id: 'ms', fil: 'tl', bs: 'hr' }));

/** Skips the opening, which in a prompt is often an instruction in English. */
function sampleOf(raw: string): string {
  if (raw.length <= 3 * STRETCH) return raw;
  const step = (raw.length - STRETCH) >> 2;
  const stretch = (start: number): string => raw.slice(start, start + STRETCH);
  return `${stretch(step)} ${stretch(2 * step)} ${stretch(3 * step)}`;
}

/** Names and identifiers belong to no language, so only words in small letters count. */
const SMALL_WORD = /(?<![^\s("“])[a-z\u00df-\u024f]{2,}(?=[\s,.;:!?)]|$)/g;
const OTHER_SCRIPT = /[^\p{sc=Latin}\P{L}]/gu;

const FUNCTION_WORDS =
  wordList(`the and of to that this with for from but not it she his they their my I you who which
  when what how about after be have has had are were been will would said`);
const FUNCTION_WORD = new RegExp(` (?:${[...FUNCTION_WORDS].join('|')})(?= )`, 'g');

/** English has one of its function words in every 25 characters or so. Half that rate is a quick proof. */
function hasEnglishGrammar(sample: string): boolean {
  let needed = Math.max(2, sample.length / 50);
  for (FUNCTION_WORD.lastIndex = 0; needed > 0 && FUNCTION_WORD.test(sample); ) needed--;
  return needed <= 0;
}

/** Over two thirds of the words are in the dictionary, and more than one. */
function hasEnglishWords(words: readonly string[]): boolean {
  return 3 * words.filter(isCommonEnglish).length - 2 * words.length >= 2;
}

/**
 * A text's language as a BCP 47 tag, or undefined where it is too short to tell. The `expected` tag wins
 * any close call, such as that between two related languages.
 */
export async function recogniseLanguage(raw: string, expected: string): Promise<string | undefined> {
  const sample = sampleOf(raw);
  const base = baseOf(expected);
  const otherLetters = /[\u0370-\u1dff\u2e80-\ud7ff]/.test(sample) && sample.match(OTHER_SCRIPT);
  const english = base === 'en' ? expected : 'en';
  // The recogniser takes 0.1 s to load, which a thread that reads only English is spared.
  if (!otherLetters && hasEnglishGrammar(sample)) return english;
  const words = sample.match(SMALL_WORD) ?? [];
  const isLatin = !otherLetters || otherLetters.length <= words.join('').length;
  if (isLatin && hasEnglishWords(words)) return english;
  if (isLatin && words.length < LEAST_WORDS) return undefined;

  const { eld } = await import('eld/extrasmall');
  const result = eld.detect(isLatin ? sample.replace(/ \p{Lu}\S*|\S*\d\S*/gu, ' ') : sample);
  const scores = result.getScores();
  const best = scores[result.language] ?? 0;
  const own = ALIASES.get(base) ?? base;
  if (scores[own] > best - LEAST_LEAD) return expected;
  // A language that the recogniser lacks would be taken for a relative.
  if (!Object.values(eld.info().Languages).includes(own)) return undefined;
  if (!isLatin) return result.language || UNDETERMINED;
  if (best >= LEAST_SCORE) return result.language;
  return new Set(words).size >= MANY_WORDS ? UNDETERMINED : undefined;
}
