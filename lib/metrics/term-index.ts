import { type Figure, readFigures } from '../text/figures.ts';
import { integers } from '../text/integers.ts';
import type { Ngrams } from '../text/ngrams.ts';
import type { Text } from '../text/text.ts';
import { FIGURE, NEGATION, NONE } from '../text/vocabulary.ts';

// How a text uses a term, as bits.
export const AFFIRMED = 1;
export const NEGATED = 2;
export const IN_OPENING = 4;
export const IN_ENDING = 8;

/** A negation applies to the next term of its sentence, if that comes within this many words. */
const NEGATION_SCOPE = 3;
/** At most this many sentences are searched per term, which keeps matching linear on huge texts. */
const MOST_POSTINGS = 512;

/**
 * An inverted index of a text: which terms (stemmed content words) occur in which sentences, and how they are
 * used. Terms are identified by their ids in `content`.
 */
export class TermIndex {
  readonly content: Ngrams;
  /** Per term, the bits above. The opening and the ending are the first and last quarter of the words. */
  readonly uses: Int32Array;
  /** The union of its words' flags. */
  readonly flags: number;
  /** The distinct terms of each sentence in turn: those of sentence s begin at `bounds[s]`. */
  readonly entries: Int32Array;
  readonly bounds: Int32Array;
  /** Per entry: its sentence, and the term's next entry or 0. */
  readonly #sentences: Int32Array;
  readonly #next: Int32Array;
  /** Per term, its first entry. */
  readonly #first: Int32Array;
  /** Per sentence, while `closest` counts; otherwise zero. */
  readonly #shared: Int32Array;
  readonly #text: Text;
  /** The places of the words that may begin a figure. */
  readonly #candidates: number[] = [];
  #figures: Figure[] | undefined;

  constructor(text: Text) {
    const { words, cased, sentenceBounds, sentenceCount, vocabulary, content } = text;
    this.#text = text;
    this.content = content;
    this.uses = integers(content.size);
    this.entries = integers(words.length);
    this.bounds = integers(sentenceCount + 1);
    this.#sentences = integers(words.length);
    this.#next = integers(words.length);
    this.#first = integers(content.size);
    this.#shared = integers(sentenceCount);
    const latest = integers(content.size);
    const terms = content.at[0];
    const quarter = Math.ceil(words.length / 4);
    let flags = 0;
    let size = 0;
    for (let s = 0; s < sentenceCount; s++) {
      let negatedUntil = -1;
      for (let i = sentenceBounds[s]; i < sentenceBounds[s + 1]; i++) {
        const term = terms[i];
        const own = vocabulary.flags(cased[i]);
        flags |= own;
        if (own & FIGURE) this.#candidates.push(i);
        if (own & NEGATION) negatedUntil = i + NEGATION_SCOPE;
        if (term === NONE) continue;
        const isNew = this.uses[term] === 0;
        this.uses[term] |=
          (i <= negatedUntil ? NEGATED : AFFIRMED) |
          (i < quarter ? IN_OPENING : 0) |
          (i >= words.length - quarter ? IN_ENDING : 0);
        negatedUntil = -1;
        if (isNew) this.#first[term] = size;
        else if (latest[term] < this.bounds[s]) this.#next[latest[term]] = size;
        else continue;
        latest[term] = size;
        this.#sentences[size] = s;
        this.entries[size++] = term;
      }
      this.bounds[s + 1] = size;
    }
    this.flags = flags;
  }

  get figures(): Figure[] {
    this.#figures ??= readFigures(this.#text, this.#candidates);
    return this.#figures;
  }

  /** The number of distinct terms in a sentence. */
  sizeOf(sentence: number): number {
    return this.bounds[sentence + 1] - this.bounds[sentence];
  }

  /**
   * Of our sentences before `limit`, the first that shares the most terms with a sentence of `other`,
   * or −1 if none shares any. `ids` turns the other's terms into ours.
   */
  closest(other: TermIndex, sentence: number, ids: Int32Array, limit = this.#shared.length): SentenceMatch {
    const match = { sentence: -1, shared: 0 };
    this.#count(other, sentence, ids, limit, match);
    this.#count(other, sentence, ids, limit, null);
    return match;
  }

  /** Counts shared terms per sentence and keeps the best in `match`; without one, clears the counts again. */
  #count(
    other: TermIndex,
    sentence: number,
    ids: Int32Array,
    limit: number,
    match: SentenceMatch | null,
  ): void {
    for (let at = other.bounds[sentence]; at < other.bounds[sentence + 1]; at++) {
      const term = ids[other.entries[at]];
      if (term === NONE) continue;
      let entry = this.#first[term];
      for (let left = MOST_POSTINGS; left > 0 && this.#sentences[entry] < limit; left--) {
        const s = this.#sentences[entry];
        const shared = match === null ? 0 : this.#shared[s] + 1;
        this.#shared[s] = shared;
        if (match !== null && (shared > match.shared || (shared === match.shared && s < match.sentence))) {
          match.sentence = s;
          match.shared = shared;
        }
        entry = this.#next[entry];
        if (entry === 0) break;
      }
    }
  }
}

export interface SentenceMatch {
  sentence: number;
  /** How many distinct terms the two sentences share. */
  shared: number;
}
