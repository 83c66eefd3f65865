import type { Config } from '../../../schemas/config/index.ts';
import type { Deletion, Rewrite } from '../../../schemas/config/summarize.ts';
import type { TextGenerator } from '../generate/generator.ts';
import type { Sentence, Source } from '../source.ts';
import { fillBudget, firstSentences, joinSentences } from './budget.ts';
import { orderSentences } from './order.ts';
import { rewrite } from './rewrite.ts';
import { deleteAsides } from './simplify.ts';

export function isRewrite(step: string): step is Rewrite {
  return step === 'synonyms' || step === 'paraphrase';
}

/** Turns a ranking into a summary: shortens sentences, takes those that fit, orders them, rewrites them. */
export async function postprocess(
  ranking: readonly Sentence[],
  source: Source,
  words: number,
  { baseline, summarize: { order, simplify: steps } }: Config,
  generator: TextGenerator | null,
): Promise<string> {
  const { vocabulary } = source;
  const deletions = steps.filter((step): step is Deletion => !isRewrite(step));
  const { whole, cut } = fillBudget(ranking, {
    words,
    vocabulary,
    inSequence: baseline === 'lead',
    simplify: (raw) => deleteAsides(raw, deletions, vocabulary),
  });
  const texts = orderSentences(whole, order, source).map(({ text }) => text);
  for (const kind of steps.filter(isRewrite)) {
    for (const [i, text] of texts.entries())
      texts[i] = await rewrite(text, kind, generator as TextGenerator, vocabulary);
  }
  const summary = joinSentences([...texts, ...cut.map(({ text }) => text)]);
  return generator ? firstSentences(summary, words, vocabulary) : summary;
}
