import { CodeUnits, codePointAt, kindOf, LETTER, MARK, NEWLINE, UNSPACED } from './characters.ts';
import { integers } from './integers.ts';
import { Ngrams } from './ngrams.ts';
import { type Gap, sentenceBreak } from './sentences.ts';
import { extendHash, HASH_SEED, type Vocabulary } from './vocabulary.ts';

const codeUnits = new CodeUnits();
let cased = new Int32Array(0);
let starts = new Int32Array(0);

/**
 * A text read once, for all metrics. Words are runs of letters, marks and digits; in scripts written
 * without spaces each character is one.
 */
export class Text {
  readonly raw: string;
  readonly vocabulary: Vocabulary;
  /** Each word's id, in lower case. */
  readonly words: Int32Array;
  /** Each word's id as spelt, which differs from `words` where it has a capital. */
  readonly cased: Int32Array;
  /** Where each word starts in `raw`. */
  readonly starts: Int32Array;
  /** Sentence s holds the words from `sentenceBounds[s]` up to `sentenceBounds[s + 1]`, at least one. */
  readonly sentenceBounds: number[] = [0];
  /** The same for its characters in `raw`. */
  readonly sentenceOffsets: number[] = [0];
  /** Like `sentenceBounds`, for lines. */
  readonly lineBounds: number[] = [0];
  #ngrams: Ngrams | undefined;
  #content: Ngrams | undefined;

  constructor(raw: string, vocabulary: Vocabulary) {
    this.raw = raw;
    this.vocabulary = vocabulary;
    if (cased.length < raw.length)
      [cased, starts] = [new Int32Array(2 * raw.length), new Int32Array(2 * raw.length)];
    const count = this.#scan(cased);
    this.cased = integers(count);
    this.words = integers(count);
    this.starts = integers(count);
    for (let i = 0; i < count; i++) {
      this.cased[i] = cased[i];
      this.starts[i] = starts[i];
      this.words[i] = vocabulary.lower(cased[i]);
    }
    if (count > 0) {
      this.sentenceBounds.push(count);
      this.sentenceOffsets.push(raw.length);
      this.lineBounds.push(count);
    }
  }

  get sentenceCount(): number {
    return this.sentenceBounds.length - 1;
  }

  /** Its words, bigrams and trigrams. */
  get ngrams(): Ngrams {
    this.#ngrams ??= new Ngrams(this.words, 3);
    return this.#ngrams;
  }

  /** Its terms, counted: `content.at[0]` has an id for each word, or −1 for a stop word. */
  get content(): Ngrams {
    this.#content ??= new Ngrams(this.terms(), 1);
    return this.#content;
  }

  sentences(): string[] {
    const offsets = this.sentenceOffsets;
    return offsets.slice(1).map((end, s) => this.raw.slice(offsets[s], end).trim());
  }

  stems(): Int32Array {
    return this.words.map((word) => this.vocabulary.stem(word));
  }

  /** Each word's term (see `Vocabulary.term`), NONE for a stop word. */
  terms(): Int32Array {
    const terms = integers(this.words.length);
    for (let i = 0; i < terms.length; i++) terms[i] = this.vocabulary.term(this.words[i]);
    return terms;
  }

  /** Writes the words' ids, notes where sentences and lines begin, and returns the number of words. */
  #scan(ids: Int32Array): number {
    const { vocabulary } = this;
    const { length } = this.raw;
    const units = codeUnits.of(this.raw);
    let count = 0;
    let wordStart = 0;
    let wordEnd = 0;
    for (let i = 0; i < length; ) {
      let point = codePointAt(units, i);
      const first = kindOf(point);
      if (first < LETTER) {
        i += point > 0xffff ? 2 : 1;
        continue;
      }
      if (count > 0 && (i > wordEnd + 1 || units[wordEnd] !== 0x20) && i > wordEnd) {
        const beforeIsAlone = count - this.sentenceBounds[this.sentenceBounds.length - 1] === 1;
        const before = ids[count - 1];
        this.#readGap(
          { units, start: wordEnd, end: i, before, beforeStart: wordStart, beforeIsAlone },
          count,
        );
      }
      wordStart = i;
      let hash = HASH_SEED;
      let kind: number;
      do {
        hash = extendHash(hash, units[i++]);
        if (point > 0xffff) hash = extendHash(hash, units[i++]);
        point = codePointAt(units, i);
        kind = kindOf(point);
      } while ((kind === LETTER && first !== UNSPACED) || kind === MARK);
      wordEnd = i;
      starts[count] = wordStart;
      ids[count++] = vocabulary.intern(units, wordStart, wordEnd, hash);
    }
    return count;
  }

  #readGap(gap: Gap, count: number): void {
    const offset = sentenceBreak(gap, this.vocabulary);
    if (offset < 0) return;
    this.sentenceBounds.push(count);
    this.sentenceOffsets.push(offset);
    if (kindOf(gap.units[offset - 1]) === NEWLINE) this.lineBounds.push(count);
  }
}
