import { integers } from './integers.ts';
import { NONE } from './vocabulary.ts';

/**
 * The n-grams of one sequence of ids, each with a small id of its own: unigrams from 0 in order of first
 * appearance, then bigrams, and so on. An n-gram is keyed by its first n − 1 words' id and its last word,
 * so any length costs the same. Negative words are skipped, and −1 stands for "no such n-gram".
 */
export class Ngrams {
  /** `at[n - 1][i]` is the id of the n-gram that starts at word i. */
  readonly at: Int32Array[] = [];
  /** `distinct[n - 1]` is the number of different n-grams. */
  readonly distinct: number[] = [];
  /** How often each id occurs. */
  readonly counts: Int32Array;
  /** The number of ids. */
  size = 0;
  /** Prefix and last word, for each id. */
  readonly #keys: Int32Array;
  /** Id + 1, by open addressing. */
  readonly #slots: Int32Array;
  readonly #shift: number;

  constructor(words: Int32Array, longest: number) {
    const most = words.length * longest;
    // A sparse table is quicker while it fits the processor's cache: a lookup seldom needs a second probe.
    this.#shift = Math.clz32(most + Math.max(most >> 1, Math.min(3 * most, 1024)) + 1);
    this.#slots = integers(1 << (32 - this.#shift));
    this.#keys = integers(2 * most);
    this.counts = integers(most);
    for (let n = 1; n <= longest; n++) {
      const before = this.size;
      const ids = integers(Math.max(0, words.length - n + 1));
      const prefixes = n === 1 ? null : this.at[n - 2];
      for (let i = 0; i < ids.length; i++) {
        const word = words[i + n - 1];
        ids[i] = word < 0 ? NONE : this.#add(prefixes === null ? NONE : prefixes[i], word);
      }
      this.at.push(ids);
      this.distinct.push(this.size - before);
    }
  }

  /** The id of a single word. */
  idOf(word: number): number {
    return this.#slots[this.#slotOf(NONE, word)] - 1;
  }

  /** The word whose id this is. */
  wordOf(id: number): number {
    return this.#keys[2 * id + 1];
  }

  /** Like `at`, for another sequence: the ids that its n-grams have here. */
  find(words: Int32Array, longest: number): Int32Array[] {
    const found: Int32Array[] = [];
    const unigrams = integers(words.length);
    for (let i = 0; i < words.length; i++) unigrams[i] = this.idOf(words[i]);
    found.push(unigrams);
    for (let n = 2; n <= longest; n++) {
      const prefixes = found[n - 2];
      const ids = integers(Math.max(0, words.length - n + 1));
      for (let i = 0; i < ids.length; i++) {
        const possible = prefixes[i] >= 0 && prefixes[i + 1] >= 0;
        ids[i] = possible ? this.#slots[this.#slotOf(prefixes[i], words[i + n - 1])] - 1 : NONE;
      }
      found.push(ids);
    }
    return found;
  }

  #add(prefix: number, word: number): number {
    const slot = this.#slotOf(prefix, word);
    let id = this.#slots[slot] - 1;
    if (id < 0) {
      id = this.size++;
      this.#slots[slot] = id + 1;
      this.#keys[2 * id] = prefix;
      this.#keys[2 * id + 1] = word;
    }
    this.counts[id]++;
    return id;
  }

  #slotOf(prefix: number, word: number): number {
    const slots = this.#slots;
    const keys = this.#keys;
    let slot = Math.imul(Math.imul(prefix, 0x2c1b3c6d) ^ word, 0x9e3779b1) >>> this.#shift;
    for (let id = slots[slot] - 1; id >= 0; id = slots[slot] - 1) {
      if (keys[2 * id + 1] === word && keys[2 * id] === prefix) break;
      slot = (slot + 1) & (slots.length - 1);
    }
    return slot;
  }
}
