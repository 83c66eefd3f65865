import type { Claims } from '../text/claims.ts';
import { integers } from '../text/integers.ts';
import { Rouge, type RougeOptions, type RougeScore } from '../text/rouge.ts';
import type { Text } from '../text/text.ts';
import type { Embeddings } from './embeddings.ts';
import type { PromptIndex } from './prompt-index.ts';
import type { Fragment, SourceIndex } from './source-index.ts';
import { type SentenceMatch, TermIndex } from './term-index.ts';

/** What is known of a text beside its claims. */
export interface Output {
  ending: Claims['ending'];
  /** As recognised: the prompt's own tag if it is that language, and undefined if the text is too short. */
  language: string | undefined;
  /** In lower case and without separators; empty if the record has none. */
  finishReason: string;
}

/** One text and its prompt, as every metric sees them. It holds the work that several metrics share. */
export class MetricContext {
  /** The text's claims: no reasoning, markup, headings or remarks to the user. */
  readonly text: Text;
  readonly output: Output;
  readonly promptIndex: PromptIndex;
  readonly source: SourceIndex;
  readonly embeddings: Embeddings;
  readonly termIndex: TermIndex;
  /** The text's words, bigrams and trigrams in the source's ids, −1 where the source lacks one. */
  readonly inSource: readonly Int32Array[];
  /** The source's id for each of the text's terms, or −1. */
  readonly termsInSource: Int32Array;
  /** For each of the source's terms, 1 if the text has it. */
  readonly covered: Int32Array;
  /** For each sentence of the text, the source sentence that shares the most terms with it. */
  readonly alignment: SentenceMatch[] = [];
  readonly fragments: readonly Fragment[];
  readonly #rouge: Rouge;
  readonly #rougeScores = new Map<unknown, RougeScore>();

  constructor(
    text: Text,
    output: Output,
    promptIndex: PromptIndex,
    embeddings: Embeddings,
    rouge: RougeOptions,
  ) {
    const { source } = promptIndex;
    const { content } = text;
    this.text = text;
    this.output = output;
    this.promptIndex = promptIndex;
    this.source = source;
    this.embeddings = embeddings;
    this.termIndex = new TermIndex(text);
    this.inSource = source.text.ngrams.find(text.words, 3);
    this.termsInSource = integers(content.size);
    this.covered = integers(source.termIndex.content.size);
    for (let term = 0; term < content.size; term++) {
      const theirs = source.termIndex.content.idOf(content.wordOf(term));
      this.termsInSource[term] = theirs;
      if (theirs >= 0) this.covered[theirs] = 1;
    }
    for (let s = 0; s < text.sentenceCount; s++) {
      this.alignment.push(source.termIndex.closest(this.termIndex, s, this.termsInSource));
    }
    this.fragments = source.fragments(text.words, this.inSource);
    this.#rouge = new Rouge(text, promptIndex.references, rouge);
  }

  /** Computes a kind of ROUGE once for its F1, precision and recall. */
  rouge(compute: (rouge: Rouge) => RougeScore): RougeScore {
    if (!this.#rougeScores.has(compute)) this.#rougeScores.set(compute, compute(this.#rouge));
    return this.#rougeScores.get(compute) as RougeScore;
  }
}
