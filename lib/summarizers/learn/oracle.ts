import { Ngrams } from '../../text/ngrams.ts';
import { Text } from '../../text/text.ts';
import { NONE } from '../../text/vocabulary.ts';
import type { Sentence, Source } from '../source.ts';

export function referencesOf({ prompt, vocabulary }: Source): Text[] {
  return prompt.references.map((raw) => new Text(raw, vocabulary)).filter(({ words }) => words.length > 0);
}

/**
 * Adds, while any helps, the sentence that most raises ROUGE-1 + ROUGE-2 F1 against the reference.
 * It keeps running counts: scoring each trial summary afresh would take the square of the time.
 */
export function oracleSentences({ sentences }: Source, reference: Text): Sentence[] {
  const ngrams = new Ngrams(reference.words, 2);
  const unmatched = ngrams.counts.slice();
  const matches = sentences.map(({ words }) =>
    ngrams.find(words, 2).map((ids) => ids.filter((id) => id >= 0)),
  );
  const chosen = new Set<number>();
  const hits = [0, 0];
  const units = [reference.words.length, reference.words.length - 1];

  /** Uses up the reference's n-grams that a sentence holds, and counts those that were left. */
  const take = (ids: Int32Array): number => ids.reduce((sum, id) => sum + Number(unmatched[id]-- > 0), 0);
  const scoreWith = (s: number): number => {
    let score = 0;
    matches[s].forEach((ids, n) => {
      score += (2 * (hits[n] + take(ids))) / (units[n] + sentences[s].words.length - n || 1);
      for (const id of ids) unmatched[id]++;
    });
    return score;
  };

  for (let score = 0; ; ) {
    let best = -1;
    for (let s = 0; s < sentences.length; s++) {
      const trial = chosen.has(s) ? 0 : scoreWith(s);
      if (trial > score) [best, score] = [s, trial];
    }
    if (best < 0) return sentences.filter((_, s) => chosen.has(s));
    chosen.add(best);
    matches[best].forEach((ids, n) => {
      hits[n] += take(ids);
      units[n] += sentences[best].words.length - n;
    });
  }
}

/** The longest run of words that starts at `start` and is also in the reference. */
function sharedRun(words: Int32Array, start: number, reference: Int32Array): number {
  let longest = 0;
  for (let at = reference.indexOf(words[start]); at >= 0; at = reference.indexOf(words[start], at + 1)) {
    let length = 1;
    while (start + length < words.length && words[start + length] === reference[at + length]) length++;
    longest = Math.max(longest, length);
  }
  return longest;
}

/** A word of the source. */
export interface WordPosition {
  sentence: Sentence;
  word: number;
}

/**
 * CTRLsum's training keywords: the oracle sentences' runs that the reference shares, longest first and
 * less stop words and repeats. So a word that occurs twice is credited to the place it was copied from.
 */
export function oracleKeywords(source: Source, reference: Text): WordPosition[] {
  const runs: (WordPosition & { length: number })[] = [];
  for (const sentence of oracleSentences(source, reference)) {
    for (let word = 0; word < sentence.words.length; word += runs[runs.length - 1].length || 1) {
      runs.push({ sentence, word, length: sharedRun(sentence.words, word, reference.words) });
    }
  }
  const keywords = new Map<number, WordPosition>();
  for (const { sentence, word: first, length } of runs.sort((a, b) => b.length - a.length)) {
    for (let word = first; word < first + length; word++) {
      const id = sentence.words[word];
      if (source.vocabulary.term(id) !== NONE && !keywords.has(id)) keywords.set(id, { sentence, word });
    }
  }
  return [...keywords.values()];
}
