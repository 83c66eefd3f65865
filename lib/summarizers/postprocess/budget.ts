import { Text } from '../../text/text.ts';
import type { Vocabulary } from '../../text/vocabulary.ts';
import { type Sentence, wordEnds } from '../source.ts';

/** Selection stops at this share of the budget: only short, low-ranked sentences would still fit. */
const FULL_FILL = 0.9;
/** Below this share of its budget, a summary is filled up with part of a sentence. */
export const MIN_FILL = 0.75;

const ENDS_SENTENCE = /\p{Sentence_Terminal}[\s"'”’»)\]」』]*$/u;

/** A sentence as it will be written, which may be simplified or cut. */
export interface Selection {
  sentence: Sentence;
  text: string;
}

export function countWords(raw: string, vocabulary: Vocabulary): number {
  return new Text(raw, vocabulary).words.length;
}

/** At most so many words. It ends at a space where it can, so that "didn't" does not become "didn". */
export function firstWords(raw: string, words: number, vocabulary: Vocabulary): string {
  const { cased } = new Text(raw, vocabulary);
  if (cased.length <= words) return raw;
  const ends = wordEnds(raw, cased.subarray(0, words + 1), vocabulary);
  for (let kept = words; kept > Math.max(0, words - 3); kept--) {
    const space = raw.slice(ends[kept - 1], ends[kept]).search(/\s/);
    if (space >= 0) return raw.slice(0, ends[kept - 1] + space);
  }
  return raw.slice(0, ends[words - 1] ?? 0);
}

/** At most so many words, ending with a whole sentence if that leaves enough of them. */
export function firstSentences(raw: string, words: number, vocabulary: Vocabulary): string {
  const { sentenceBounds, sentenceOffsets } = new Text(raw, vocabulary);
  const whole = sentenceBounds.findLastIndex((bound) => bound <= words);
  const isEnough = sentenceBounds[whole] >= MIN_FILL * words;
  return (isEnough ? raw.slice(0, sentenceOffsets[whole]) : firstWords(raw, words, vocabulary)).trim();
}

export interface BudgetOptions {
  words: number;
  vocabulary: Vocabulary;
  /** Cut the first sentence that is too long, instead of passing over it. */
  inSequence?: boolean;
  simplify?(raw: string): string;
}

/** The best sentences that fit, each once, and the start of one more if they are not enough. */
export function fillBudget(
  ranking: readonly Sentence[],
  { words, vocabulary, inSequence = false, simplify }: BudgetOptions,
): { whole: Selection[]; cut: Selection[] } {
  const whole: Selection[] = [];
  const seen = new Set<string>();
  let tooLong: Selection | undefined;
  let used = 0;
  for (const sentence of ranking) {
    if (inSequence ? tooLong : used >= FULL_FILL * words) break;
    const wording = sentence.words.join();
    if (!inSequence && seen.has(wording)) continue;
    seen.add(wording);
    const text = simplify?.(sentence.raw) ?? sentence.raw;
    const length = text === sentence.raw ? sentence.words.length : countWords(text, vocabulary);
    // Skip a fragment such as "Yes." when a better sentence could be cut to fit instead.
    if (used + length > words) tooLong ??= { sentence, text };
    else if (!tooLong || sentence.terms.length > 1) {
      whole.push({ sentence, text });
      used += length;
    }
  }
  if (!tooLong || used >= (inSequence ? words : MIN_FILL * words)) return { whole, cut: [] };
  return { whole, cut: [{ ...tooLong, text: firstWords(tooLong.text, words - used, vocabulary) }] };
}

/** A line break follows a sentence that has no stop, such as a heading, so that it still ends there. */
export function joinSentences(texts: readonly string[]): string {
  return texts
    .map((text) => text + (ENDS_SENTENCE.test(text.slice(-8)) ? ' ' : '\n'))
    .join('')
    .trimEnd();
}
