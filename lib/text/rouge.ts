import { integers } from './integers.ts';
import { Ngrams } from './ngrams.ts';
import { countSkipBigrams, type SkipBigrams, skipBigrams } from './skip-bigrams.ts';
import { Subsequences } from './subsequence.ts';
import type { Text } from './text.ts';

export interface RougeScore {
  precision: number;
  recall: number;
  f1: number;
}

export interface RougeOptions {
  /** Compare stems, not words. */
  stem?: boolean;
  /**
   * Count as ROUGE-1.5.5 does: add up the counts over all references, and leave each text's last word out
   * of ROUGE-SU's unigrams. Otherwise the reference with the best F1 counts, as in rouge-score.
   */
  pooled?: boolean;
  /** The largest n that `Rouge.n` will be asked for. Unset, it is 2, on the candidate's own table of n-grams. */
  longest?: number;
}

function toScore(hits: number, candidateUnits: number, referenceUnits: number): RougeScore {
  if (hits === 0) return { precision: 0, recall: 0, f1: 0 };
  const precision = hits / candidateUnits;
  const recall = hits / referenceUnits;
  return { precision, recall, f1: (2 * precision * recall) / (precision + recall) };
}

/** Every kind of ROUGE (Lin, 2004) for one candidate. All texts must share a vocabulary. */
export class Rouge {
  readonly #candidate: Text;
  readonly #references: readonly Text[];
  readonly #pooled: boolean;
  readonly #ngrams: Ngrams;
  /** Per reference, its n-grams in the candidate's ids. */
  readonly #found: Int32Array[][];
  readonly #commonLengths: number[] = [];
  readonly #skipBigrams: SkipBigrams[] = [];

  constructor(candidate: Text, references: readonly Text[], { stem, pooled, longest }: RougeOptions = {}) {
    const wordsOf = (text: Text): Int32Array => (stem ? text.stems() : text.words);
    this.#candidate = candidate;
    this.#references = references;
    this.#pooled = pooled === true;
    this.#ngrams = stem || longest ? new Ngrams(wordsOf(candidate), longest ?? 2) : candidate.ngrams;
    this.#found = references.map((reference) => this.#ngrams.find(wordsOf(reference), longest ?? 2));
  }

  /** ROUGE-N: shared runs of n words. */
  n(n: number): RougeScore {
    return this.#combine(
      (r) => this.#clip(this.#found[r][n - 1]),
      (words) => Math.max(0, words - n + 1),
    );
  }

  /** ROUGE-L: the longest common subsequence. */
  l(): RougeScore {
    return this.#combine((r) => this.#commonLength(r));
  }

  /** ROUGE-Lsum: for each line of the reference, the union of its subsequences with the candidate's lines. */
  lsum(): RougeScore {
    return this.#combine((r) => this.#unionLength(r));
  }

  /** ROUGE-S: shared ordered pairs with at most `gap` words between them. */
  s(gap: number = Number.POSITIVE_INFINITY): RougeScore {
    return this.#combine(
      (r) => this.#sharedPairs(r, gap),
      (words) => countSkipBigrams(words, gap),
    );
  }

  /** ROUGE-SU: those pairs, and single words. */
  su(gap: number = Number.POSITIVE_INFINITY): RougeScore {
    const omitted = this.#pooled ? 1 : 0;
    return this.#combine(
      (r) => this.#sharedPairs(r, gap) + this.#clip(this.#found[r][0], omitted),
      (words) => countSkipBigrams(words, gap) + Math.max(0, words - omitted),
    );
  }

  /** `unitsOf` counts what can be matched in a text of so many words; by default, the words. */
  #combine(hitsOf: (reference: number) => number, unitsOf = (words: number): number => words): RougeScore {
    const candidateUnits = unitsOf(this.#candidate.words.length);
    let best = toScore(0, 0, 0);
    let allHits = 0;
    let allUnits = 0;
    for (let r = 0; r < this.#references.length; r++) {
      const hits = hitsOf(r);
      const units = unitsOf(this.#references[r].words.length);
      const score = toScore(hits, candidateUnits, units);
      if (score.f1 > best.f1) best = score;
      allHits += hits;
      allUnits += units;
    }
    return this.#pooled ? toScore(allHits, candidateUnits * this.#references.length, allUnits) : best;
  }

  /** Counts found n-grams, each no more often than the candidate has it. `omitted` drops both last words. */
  #clip(found: Int32Array, omitted = 0): number {
    const { counts, size, at } = this.#ngrams;
    const used = integers(size);
    if (omitted && size > 0) used[at[0][at[0].length - 1]] = 1;
    let hits = 0;
    for (let i = 0; i < found.length - omitted; i++) {
      const id = found[i];
      if (id >= 0 && used[id]++ < counts[id]) hits++;
    }
    return hits;
  }

  #subsequences(r: number): Subsequences {
    return new Subsequences(this.#found[r][0], this.#ngrams.at[0], this.#ngrams.distinct[0]);
  }

  #commonLength(r: number): number {
    this.#commonLengths[r] ??= this.#subsequences(r).choose(0, this.#found[r][0].length).length();
    return this.#commonLengths[r];
  }

  #unionLength(r: number): number {
    const ours = this.#candidate.lineBounds;
    const theirs = this.#references[r].lineBounds;
    if (ours.length <= 2 && theirs.length <= 2) return this.#commonLength(r);
    const longestLine = ours.reduce((most, end, line) => Math.max(most, end - (ours[line - 1] ?? 0)), 0);
    const words = this.#found[r][0];
    const marks = integers(words.length);
    const subsequences = this.#subsequences(r);
    for (let line = 1; line < theirs.length; line++) {
      subsequences.choose(theirs[line - 1], theirs[line]).mark(ours, longestLine, marks);
    }
    return this.#clip(words.filter((_, i) => marks[i]));
  }

  #sharedPairs(r: number, gap: number): number {
    this.#skipBigrams[r] ??= skipBigrams(this.#found[r][0], this.#ngrams.at[0], this.#ngrams.distinct[0]);
    return this.#skipBigrams[r](gap);
  }
}
