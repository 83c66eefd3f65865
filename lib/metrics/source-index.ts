import { countCharacters } from '../text/characters.ts';
import { KnownFigures } from '../text/figures.ts';
import { integers } from '../text/integers.ts';
import { Text } from '../text/text.ts';
import type { Vocabulary } from '../text/vocabulary.ts';
import { TermIndex } from './term-index.ts';

/** Occurrences tried for a copied run, which keeps the search linear on a source that repeats itself. */
const MOST_OCCURRENCES = 32;

/** Capitalised words in a row, with the small words that an acronym leaves out. */
const TITLE = /\p{Lu}\p{Ll}*(?:[ .-]?(?:(?:of|and|for|the|on|de) ){0,2}\p{Lu}\p{Ll}*){1,15}/gu;

/** A run of words that a summary copies. */
export interface Fragment {
  start: number;
  length: number;
  /** Where it starts in the source; −1 for a run of one or two words, which could come from anywhere. */
  origin: number;
}

/** A source, indexed once for all of its summaries. Several documents are joined by line breaks. */
export class SourceIndex {
  readonly text: Text;
  readonly termIndex: TermIndex;
  readonly characters: number;
  /** Per n-gram id, where that trigram first starts; per word, where its trigram starts next, or 0. */
  readonly #first: Int32Array;
  readonly #next: Int32Array;
  #figures: KnownFigures | undefined;
  #initials: string | undefined;

  constructor(raw: string, vocabulary: Vocabulary) {
    this.text = new Text(raw, vocabulary);
    this.termIndex = new TermIndex(this.text);
    this.characters = countCharacters(raw);
    const trigrams = this.text.ngrams.at[2];
    this.#first = integers(this.text.ngrams.size);
    this.#next = integers(trigrams.length);
    for (let i = trigrams.length - 1; i >= 0; i--) {
      this.#next[i] = this.#first[trigrams[i]];
      this.#first[trigrams[i]] = i;
    }
  }

  get figures(): KnownFigures {
    this.#figures ??= new KnownFigures(this.termIndex.figures);
    return this.#figures;
  }

  /** Whether it spells out an acronym, as "United Nations" or "U.N." does "UN". */
  hasInitials(acronym: string): boolean {
    this.#initials ??= (this.text.raw.match(TITLE) ?? []).join('|').replace(/[^\p{Lu}|]/gu, '');
    return this.#initials.includes(acronym);
  }

  /**
   * Cuts a summary into the longest runs that it shares with the source, greedily from the left (Grusky,
   * Naaman and Artzi, 2018). `found` holds the summary's n-grams in the source's ids.
   */
  fragments(words: Int32Array, found: readonly Int32Array[]): Fragment[] {
    const ours = this.text.words;
    const fragments: Fragment[] = [];
    for (let start = 0; start < words.length; ) {
      let length = 0;
      let origin = -1;
      while (length < 3 && start + length < words.length && found[length][start] >= 0) length++;
      if (length === 3) {
        origin = this.#first[found[2][start]];
        for (let place = origin, left = MOST_OCCURRENCES; left > 0; left--) {
          const most = Math.min(words.length - start, ours.length - place);
          let run = 3;
          while (run < most && words[start + run] === ours[place + run]) run++;
          if (run > length) [length, origin] = [run, place];
          place = this.#next[place];
          if (place === 0) break;
        }
      }
      if (length > 0) fragments.push({ start, length, origin });
      start += length || 1;
    }
    return fragments;
  }
}
