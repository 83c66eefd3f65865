import { integers } from './integers.ts';

/** The words of one text that the other has too: no other word can be in a shared pair. */
class SharedWords {
  readonly #ids: Int32Array;
  readonly #places: Int32Array;
  /** For each id its first entry, and for each entry the next with its id; `#length` where there is none. */
  readonly #first: Int32Array;
  readonly #next: Int32Array;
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
    for (let entry = 0; entry < length; entry++) this.#first[this.#ids[entry]] = length;
    for (let entry = length - 1; entry >= 0; entry--) {
      this.#next[entry] = this.#first[this.#ids[entry]];
      this.#first[this.#ids[entry]] = entry;
    }
  }

  /**
   * Goes through the pairs that begin with `id`, and adds `sign` for each to its second word's tally.
   * Returns how many of them took something from a positive tally.
   */
  tally(id: number, reach: number, tallies: Int32Array, sign: number): number {
    const ids = this.#ids;
    const places = this.#places;
    let taken = 0;
    let oldest = this.#first[id];
    let inReach = 0;
    for (let entry = oldest; entry < this.#length; entry++) {
      for (; inReach > 0 && places[entry] - places[oldest] > reach; inReach--) oldest = this.#next[oldest];
      if (inReach === 0) {
        entry = oldest;
        inReach = 1;
        continue;
      }
      const second = ids[entry];
      if (sign < 0 && tallies[second] > 0) taken += Math.min(inReach, tallies[second]);
      tallies[second] += sign * inReach;
      if (second === id) inReach++;
    }
    return taken;
  }
}

/**
 * Ordered pairs of words shared by a candidate and a reference. They are counted one first word at a
 * time, so memory grows with the words, though the pairs grow with their square.
 */
export class SkipBigrams {
  readonly #isShared: Int32Array;
  readonly #candidate: SharedWords;
  readonly #reference: SharedWords;

  /** Both are in the candidate's ids, from 0 up to `ids`; a negative one matches nothing. */
  constructor(reference: Int32Array, candidate: Int32Array, ids: number) {
    this.#isShared = integers(ids);
    for (let i = 0; i < reference.length; i++) if (reference[i] >= 0) this.#isShared[reference[i]] = 1;
    this.#candidate = new SharedWords(candidate, this.#isShared);
    this.#reference = new SharedWords(reference, this.#isShared);
  }

  /** The clipped count of shared pairs with at most `gap` words between the two. */
  hits(gap: number): number {
    const reach = Math.min(gap + 1, 2 ** 30 - 1) | 0;
    const tallies = integers(this.#isShared.length);
    let hits = 0;
    for (let id = 0; id < tallies.length; id++) {
      if (!this.#isShared[id]) continue;
      this.#candidate.tally(id, reach, tallies, 1);
      hits += this.#reference.tally(id, reach, tallies, -1);
      tallies.fill(0);
    }
    return hits;
  }
}

/** How many such pairs a text of this many words has. */
export function countSkipBigrams(words: number, gap: number): number {
  const reach = Math.max(0, Math.min(gap + 1, words - 1));
  return reach * words - (reach * (reach + 1)) / 2;
}
