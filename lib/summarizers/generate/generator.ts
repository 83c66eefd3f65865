import type { Vocabulary } from '../../text/vocabulary.ts';

export interface GenerationRequest {
  /** The task, for a chat model. */
  instruction: string;
  /** The task, for an encoder-decoder. Unset, its own way of asking for a summary. */
  prefix?: string;
  text: string;
  vocabulary: Vocabulary;
  /** The words that the answer must start with. */
  opening: string;
  fewestWords: number;
  /** A generator may go a little past this; the caller truncates. */
  mostWords: number;
}

/** A model that writes text, as deterministically as it can. */
export interface TextGenerator {
  /** The answer includes the opening. */
  generate(request: GenerationRequest): Promise<string>;
  close(): Promise<void>;
}

/** No language needs more pieces than this for so many words. */
export function mostTokens(words: number): number {
  return 4 * words + 16;
}
