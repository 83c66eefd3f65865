import { cosine, type Embedding } from '../neural/embedding.ts';
import type { Encoder } from '../neural/encoder.ts';
import type { PromptIndex } from './prompt-index.ts';

const EMPTY: Embedding = { whole: new Float32Array(0), sentences: [] };

/** The embeddings of a prompt. What it lacks is empty. */
export interface PromptEmbeddings {
  source: Embedding;
  references: readonly Embedding[];
  title: Embedding;
  query: Embedding;
}

export interface Embeddings extends PromptEmbeddings {
  text: Embedding;
  /** For each sentence of the text, its cosine to the nearest one of the source. */
  support: number[];
  /** For each sentence of the source, its cosine to the nearest one of the text. */
  coverage: number[];
}

export async function embedPrompt(promptIndex: PromptIndex, encoder: Encoder): Promise<PromptEmbeddings> {
  const embed = async (raw: string): Promise<Embedding> =>
    raw === '' ? EMPTY : encoder.embed(raw, promptIndex.prompt.language);
  return {
    source: await embed(promptIndex.source.text.raw),
    references: await Promise.all(promptIndex.references.map(({ raw }) => embed(raw))),
    title: await embed(promptIndex.title.raw),
    query: await embed(promptIndex.query.raw),
  };
}

export function alignEmbeddings(text: Embedding, prompt: PromptEmbeddings): Embeddings {
  const support = text.sentences.map(() => 0);
  const coverage = prompt.source.sentences.map((theirs) => {
    let nearest = 0;
    text.sentences.forEach((ours, s) => {
      const similarity = cosine(ours, theirs);
      support[s] = Math.max(support[s], similarity);
      nearest = Math.max(nearest, similarity);
    });
    return nearest;
  });
  return { ...prompt, text, support, coverage };
}

const NO_PROMPT: PromptEmbeddings = { source: EMPTY, references: [], title: EMPTY, query: EMPTY };
/** For the `fast` profile, none of whose metrics reads it. */
export const NO_EMBEDDINGS: Embeddings = alignEmbeddings(EMPTY, NO_PROMPT);
