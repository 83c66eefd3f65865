import { cosine, type Embedding } from '../neural/embedding.ts';
import type { Encoder } from '../neural/encoder.ts';
import type { Background } from './background.ts';

const NOTHING: Embedding = { whole: new Float32Array(0), sentences: [] };

/** The embeddings of a prompt. What it lacks is empty. */
export interface PromptMeaning {
  source: Embedding;
  references: readonly Embedding[];
  title: Embedding;
  query: Embedding;
}

export interface Meaning extends PromptMeaning {
  text: Embedding;
  /** For each sentence of the text, its cosine to the nearest one of the source. */
  support: number[];
  /** For each sentence of the source, its cosine to the nearest one of the text. */
  coverage: number[];
}

export async function embedPrompt(background: Background, encoder: Encoder): Promise<PromptMeaning> {
  const embed = async (raw: string): Promise<Embedding> =>
    raw === '' ? NOTHING : encoder.embed(raw, background.prompt.language);
  return {
    source: await embed(background.source.text.raw),
    references: await Promise.all(background.references.map(({ raw }) => embed(raw))),
    title: await embed(background.title.raw),
    query: await embed(background.query.raw),
  };
}

export function relateMeaning(text: Embedding, prompt: PromptMeaning): Meaning {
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

/** For the `fast` profile, none of whose metrics reads it. */
export const NO_MEANING: Meaning = relateMeaning(NOTHING, {
  source: NOTHING,
  references: [],
  title: NOTHING,
  query: NOTHING,
});
