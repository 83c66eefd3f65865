// `seq2seq`, and `ctrlsum` (He et al., 2020), which is the same with keywords before the source.
import type { Config } from '../../../schemas/config/index.ts';
import type { Classifier } from '../learn/classifier.ts';
import { keywordsFor } from '../learn/tagger.ts';
import { countWords, firstSentences, MIN_FILL } from '../postprocess/budget.ts';
import { type Source, totalWords } from '../source.ts';
import type { TextGenerator } from './generator.ts';

const OPENINGS = new Map([
  ['contribution', 'the main contributions of this paper are:(1)'],
  ['purpose', 'the purpose of the present invention is'],
]);

/** A chat model is told a bucket's length as a share of the budget; it has not learnt to count keywords. */
const BUCKET_SHARES = [0.2, 0.4, 0.6, 0.8, 1];

function wholeText({ prompt }: Source): string {
  return prompt.source.join('\n\n');
}

/** The keywords of one sentence stand together, with a bar between sentences. */
export function withKeywords(groups: readonly string[], source: Source, separator: string): string {
  return (groups.length > 0 ? groups.join(' | ') + separator : '') + wholeText(source);
}

/** The minimum length to ask for: most of the budget, or a third of a short source. */
function fewestWords({ sentences }: Source, words: number): number {
  return Math.min(MIN_FILL * words, totalWords(sentences) / 3);
}

function instructionFor({ prompt }: Source, words: number): string {
  const focus = prompt.query ? ` Focus on this: ${prompt.query}` : '';
  return `Summarize the user's text in its own language, in close to ${words} words and no more.${focus}`;
}

export async function seq2seq(source: Source, words: number, generator: TextGenerator): Promise<string> {
  const { prompt, vocabulary } = source;
  const summary = await generator.generate({
    instruction: instructionFor(source, words),
    text: (prompt.query ? `${prompt.query}\n\n` : '') + wholeText(source),
    vocabulary,
    opening: '',
    fewestWords: fewestWords(source, words),
    mostWords: words,
  });
  return firstSentences(summary, words, vocabulary);
}

function openingFor(name: string | undefined, query: string | null): string {
  if (name === 'question') return query ? `Q: ${query.replace(/[?.\s]*$/, '')}? A:` : '';
  return OPENINGS.get(name ?? '') ?? name ?? '';
}

export async function ctrlsum(
  source: Source,
  words: number,
  generator: TextGenerator,
  tagger: Classifier | null,
  settings: Config['summarize'],
): Promise<string> {
  const { prompt, vocabulary } = source;
  const { bucket, keywords } = settings;
  const opening = openingFor(settings.prompt, prompt.query);
  const asked = [...(prompt.controls?.entities ?? []), ...(prompt.controls?.keywords ?? [])];
  if (opening) asked.push(opening);
  const isTagged = asked.length === 0 || bucket !== undefined;
  const groups = isTagged ? [...asked, ...keywordsFor(source, tagger, keywords, bucket)] : asked;
  const aim = Math.ceil(words * BUCKET_SHARES[bucket ?? 4]);
  const summary = await generator.generate({
    instruction: `Keywords that the summary must cover stand before the text. ${instructionFor(source, aim)}`,
    text: withKeywords(groups, source, keywords.separator),
    vocabulary,
    opening,
    // With a bucket or a prompt, the model chooses where to stop.
    fewestWords:
      bucket === undefined && !opening ? fewestWords(source, words) : countWords(opening, vocabulary) + 1,
    mostWords: words,
  });
  return firstSentences(summary, words, vocabulary);
}
