import { CodeUnits } from './characters.ts';
import { type Language, languageOf } from './language.ts';

// A word's traits, as bits.
export const NUMBER = 1;
export const NEGATION = 2;
export const ABBREVIATION = 4;
export const BACK_REFERENCE = 8;
/** The language's first pronoun has this bit, its second the next, and so on. */
export const FIRST_PRONOUN = 16;

/** In place of an id: a stop word among terms, or an n-gram that a table lacks. */
export const NONE = -1;
const UNKNOWN = -2;

const MOST_WORDS = 200_000;
const MOST_UNITS = 4_000_000;
/** Anything longer is no word of a language, and would be slow to stem. */
const LONGEST_WORD = 48;

// Ids follow the order of arrival, so the seed changes no result; it keeps a text from being made to collide.
export const HASH_SEED: number = (Math.random() * 2 ** 30) | 0;

export function extendHash(hash: number, unit: number): number {
  return Math.imul(hash ^ unit, 0x01000193);
}

/**
 * Gives each spelling an integer id without making a string of it, and works out the stem, syllables and
 * traits of each word once. Only ids of one vocabulary can be compared.
 */
export class Vocabulary {
  readonly language: Language;
  /** Pairs of hash and id + 1, by open addressing. */
  #slots = new Int32Array(2 << 12);
  #spellings = new Uint16Array(1 << 14);
  readonly #offsets: number[] = [0];
  readonly #lower: number[] = [];
  readonly #stems: number[] = [];
  readonly #terms: number[] = [];
  readonly #traits: number[] = [];
  readonly #syllables: number[] = [];
  readonly #letters: number[] = [];
  readonly #units = new CodeUnits();

  constructor(language: Language) {
    this.language = language;
  }

  get size(): number {
    return this.#lower.length;
  }

  /** It still works when full, but its owner should start a new one. */
  get isFull(): boolean {
    return this.size > MOST_WORDS || this.#offsets[this.size] > MOST_UNITS;
  }

  /** The id of a stretch of a text, as it is spelt, given its hash by `extendHash` from HASH_SEED. */
  intern(units: Uint16Array, start: number, end: number, hash: number): number {
    const slots = this.#slots;
    const mask = slots.length - 1;
    for (let slot = this.#home(hash); ; slot = (slot + 2) & mask) {
      const id = slots[slot + 1] - 1;
      if (id < 0) return this.#add(units.subarray(start, end), hash);
      if (slots[slot] === hash && this.#isSpelt(id, units, start, end)) return id;
    }
  }

  idOf(word: string): number {
    const units = this.#units.of(word);
    let hash = HASH_SEED;
    for (let i = 0; i < word.length; i++) hash = extendHash(hash, units[i]);
    return this.intern(units, 0, word.length, hash);
  }

  spell(id: number): string {
    const [start, end] = [this.#offsets[id], this.#offsets[id + 1]];
    return Buffer.from(this.#spellings.buffer, 2 * start, 2 * (end - start)).toString('utf16le');
  }

  /** The id of the same word in lower case, which is the id that the methods below expect. */
  lower(id: number): number {
    if (this.#lower[id] === UNKNOWN) this.#lower[id] = this.idOf(this.spell(id).toLowerCase());
    return this.#lower[id];
  }

  /** Words of up to three letters are their own stems, as in ROUGE. */
  stem(id: number): number {
    if (this.#stems[id] === UNKNOWN) {
      const word = this.spell(id);
      this.#stems[id] =
        word.length > 3 && word.length <= LONGEST_WORD ? this.idOf(this.language.stem(word)) : id;
    }
    return this.#stems[id];
  }

  /** What a word says about the subject: its stem, one id for "3", "3rd" and "three", or NONE for a stop word. */
  term(id: number): number {
    if (this.#terms[id] === UNKNOWN) {
      const word = this.spell(id);
      const digits = this.#digitsOf(word);
      if (this.language.stopWords.has(word)) this.#terms[id] = NONE;
      else this.#terms[id] = digits === undefined ? this.stem(id) : this.idOf(digits);
    }
    return this.#terms[id];
  }

  traits(id: number): number {
    if (this.#traits[id] === UNKNOWN) this.#traits[id] = this.#findTraits(this.spell(id));
    return this.#traits[id];
  }

  /** At least one, also for a number. */
  syllables(id: number): number {
    if (this.#syllables[id] === UNKNOWN) {
      const word = this.spell(id).slice(0, LONGEST_WORD);
      this.#syllables[id] = this.language.readability?.syllables(word) || 1;
    }
    return this.#syllables[id];
  }

  letters(id: number): number {
    if (this.#letters[id] === UNKNOWN) this.#letters[id] = this.spell(id).match(/\p{L}/gu)?.length ?? 0;
    return this.#letters[id];
  }

  #digitsOf(word: string): string | undefined {
    const value = this.language.numerals.indexOf(word);
    return value >= 0 ? String(value) : /^\d+(?=\D{0,3}$)/.exec(word)?.[0];
  }

  #findTraits(word: string): number {
    const { negations, abbreviations, backReferences, pronouns } = this.language;
    const pronoun = pronouns.findIndex((forms) => forms.has(word));
    return (
      (this.#digitsOf(word) === undefined ? 0 : NUMBER) |
      (negations.has(word) ? NEGATION : 0) |
      (abbreviations.has(word) ? ABBREVIATION : 0) |
      (backReferences.has(word) ? BACK_REFERENCE : 0) |
      (pronoun < 0 ? 0 : FIRST_PRONOUN << pronoun)
    );
  }

  #home(hash: number): number {
    return ((hash ^ (hash >>> 15)) << 1) & (this.#slots.length - 1);
  }

  #isSpelt(id: number, units: Uint16Array, start: number, end: number): boolean {
    const shift = this.#offsets[id] - start;
    if (this.#offsets[id + 1] - shift !== end) return false;
    const spellings = this.#spellings;
    for (let i = start; i < end; i++) if (spellings[i + shift] !== units[i]) return false;
    return true;
  }

  #add(word: Uint16Array, hash: number): number {
    const id = this.size;
    const end = this.#offsets[id] + word.length;
    if (end > this.#spellings.length) {
      const larger = new Uint16Array(2 * end);
      larger.set(this.#spellings);
      this.#spellings = larger;
    }
    this.#spellings.set(word, this.#offsets[id]);
    this.#offsets.push(end);
    for (const facts of [
      this.#lower,
      this.#stems,
      this.#terms,
      this.#traits,
      this.#syllables,
      this.#letters,
    ]) {
      facts.push(UNKNOWN);
    }
    if (4 * id > this.#slots.length) {
      const old = this.#slots;
      this.#slots = new Int32Array(2 * old.length);
      for (let slot = 0; slot < old.length; slot += 2)
        if (old[slot + 1]) this.#place(old[slot], old[slot + 1]);
    }
    this.#place(hash, id + 1);
    return id;
  }

  #place(hash: number, entry: number): void {
    let slot = this.#home(hash);
    while (this.#slots[slot + 1]) slot = (slot + 2) & (this.#slots.length - 1);
    this.#slots[slot] = hash;
    this.#slots[slot + 1] = entry;
  }
}

const current = new Map<Language, Vocabulary>();

/**
 * This thread's vocabulary for a BCP 47 tag. A full one is replaced, which bounds memory, so ask once for
 * all the texts that are to be compared with each other.
 */
export function vocabularyFor(tag: string): Vocabulary {
  const language = languageOf(tag);
  let vocabulary = current.get(language);
  if (vocabulary === undefined || vocabulary.isFull) {
    vocabulary = new Vocabulary(language);
    current.set(language, vocabulary);
  }
  return vocabulary;
}
