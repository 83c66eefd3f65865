import { integers } from '../text/integers.ts';
import { Rouge, type RougeOptions, type RougeScore } from '../text/rouge.ts';
import type { Text } from '../text/text.ts';
import type { Background } from './background.ts';
import type { Meaning } from './meaning.ts';
import { type Match, Outline } from './outline.ts';
import type { Fragment, Source } from './source.ts';

/** One text and its prompt, as every metric sees them. It holds the work that several metrics share. */
export class Subject {
  readonly text: Text;
  readonly background: Background;
  readonly source: Source;
  readonly meaning: Meaning;
  readonly outline: Outline;
  /** The text's words, bigrams and trigrams in the source's ids, −1 where the source lacks one. */
  readonly inSource: readonly Int32Array[];
  /** The source's id for each of the text's terms, or −1. */
  readonly termsInSource: Int32Array;
  /** For each of the source's terms, 1 if the text has it. */
  readonly covered: Int32Array;
  /** For each sentence of the text, the source sentence that shares the most terms with it. */
  readonly alignment: Match[] = [];
  readonly fragments: readonly Fragment[];
  readonly #rouge: Rouge;
  readonly #rougeScores: RougeScore[] = [];

  constructor(text: Text, background: Background, meaning: Meaning, rouge: RougeOptions) {
    const { source } = background;
    const { content } = text;
    this.text = text;
    this.background = background;
    this.source = source;
    this.meaning = meaning;
    this.outline = new Outline(text);
    this.inSource = source.text.ngrams.find(text.words, 3);
    this.termsInSource = integers(content.size);
    this.covered = integers(source.outline.content.size);
    for (let term = 0; term < content.size; term++) {
      const theirs = source.outline.content.idOf(content.wordOf(term));
      this.termsInSource[term] = theirs;
      if (theirs >= 0) this.covered[theirs] = 1;
    }
    for (let s = 0; s < text.sentenceCount; s++) {
      this.alignment.push(
        source.outline.closest(this.outline, s, this.termsInSource, source.text.sentenceCount),
      );
    }
    this.fragments = source.fragments(text.words, this.inSource);
    this.#rouge = new Rouge(text, background.references, rouge);
  }

  /** Computes a kind of ROUGE once for its F1, precision and recall. */
  rouge(kind: number, compute: (rouge: Rouge) => RougeScore): RougeScore {
    this.#rougeScores[kind] ??= compute(this.#rouge);
    return this.#rougeScores[kind];
  }
}
