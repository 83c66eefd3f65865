import { integers } from './integers.ts';

/** The words of one text that the other has too: no other word can be in a shared pair. */
class SharedWords {
  readonly #ids: Int32Array;
  readonly #places: Int32Array;
  /** For each id its first entry, and for each entry the next with its id; `#length` where there is none. */
  readonly #first: Int32Array;
  readonly #next: Int32Array;
  /** For each entry, the first entry that is too far away to pair with it. */
  readonly #ends: Int32Array;
  readonly #length: number;

  constructor(words: Int32Array, isShared: Int32Array) {
    this.#ids = integers(words.length);
    this.#places = integers(words.length);
    let length = 0;
    for (let i = 0; i < words.length; i++) {
      if (words[i] < 0 || !isShared[words[i]]) continue;
      this.#ids[length] = words[i];
      this.#places[length++] = i;
    }
    this.#length = length;
    this.#first = integers(isShared.length);
    this.#next = integers(length);
    this.#ends = integers(length);
    for (let entry = 0; entry < length; entry++) this.#first[this.#ids[entry]] = length;
    for (let entry = length - 1; entry >= 0; entry--) {
      this.#next[entry] = this.#first[this.#ids[entry]];
      this.#first[this.#ids[entry]] = entry;
    }
  }

  /** From now on a pair has at most `gap` words between its two. */
  limit(gap: number): void {
    const places = this.#places;
    for (let entry = 0, end = 0; entry < this.#length; entry++) {
      while (end < this.#length && places[end] - places[entry] - 1 <= gap) end++;
      this.#ends[entry] = end;
    }
  }

  /**
   * Goes through the pairs that begin with `id`, and adds `sign` for each to its second word's tally,
   * which stops at 0. Returns how much the tallies fell.
   */
  tally(id: number, tallies: Int32Array, sign: number): number {
    const ids = this.#ids;
    let fall = 0;
    let oldest = this.#first[id];
    let upcoming = oldest;
    // Between one occurrence of `id` coming into reach and the next leaving it, the weight stays the same.
    for (let from = 0, weight = 0; oldest < this.#length; ) {
      const joins = upcoming < this.#ends[oldest];
      const to = joins ? upcoming + 1 : this.#ends[oldest];
      for (let entry = weight === 0 ? to : from; entry < to; entry++) {
        const before = tallies[ids[entry]];
        const after = (before + weight) & ~((before + weight) >> 31);
        tallies[ids[entry]] = after;
        fall = (fall + before - after) | 0;
      }
      from = to;
      weight += joins ? sign : -sign;
      if (joins) upcoming = this.#next[upcoming];
      else oldest = this.#next[oldest];
    }
    return fall;
  }
}

/** The clipped count of shared pairs with at most `gap` words between the two. */
export type SkipBigrams = (gap: number) => number;

/**
 * Ordered pairs of words shared by a candidate and a reference. They are counted one first word at a
 * time, so memory grows with the words, though the pairs grow with their square. Both texts are in the
 * candidate's ids, from 0 up to `ids`; a negative one matches nothing.
 */
export function skipBigrams(reference: Int32Array, candidate: Int32Array, ids: number): SkipBigrams {
  const isShared = integers(ids);
  for (let i = 0; i < reference.length; i++) if (reference[i] >= 0) isShared[reference[i]] = 1;
  const ours = new SharedWords(candidate, isShared);
  const theirs = new SharedWords(reference, isShared);
  return (gap) => {
    ours.limit(gap);
    theirs.limit(gap);
    const tallies = integers(ids);
    let hits = 0;
    for (let id = 0; id < tallies.length; id++) {
      if (!isShared[id]) continue;
      ours.tally(id, tallies, 1);
      hits += theirs.tally(id, tallies, -1);
      tallies.fill(0);
    }
    return hits;
  };
}

/** How many such pairs a text of this many words has. */
export function countSkipBigrams(words: number, gap: number): number {
  const reach = Math.max(0, Math.min(gap + 1, words - 1));
  return reach * words - (reach * (reach + 1)) / 2;
}
