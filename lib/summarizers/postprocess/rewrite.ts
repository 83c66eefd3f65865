import type { Rewrite } from '../../../schemas/config/summarize.ts';
import { Text } from '../../text/text.ts';
import { NUMBER, type Vocabulary } from '../../text/vocabulary.ts';
import type { TextGenerator } from '../generate/generator.ts';
import { nameWords } from '../source.ts';

const INSTRUCTIONS: Record<Rewrite, string> = {
  synonyms: 'Rewrite this sentence with simpler words of the same meaning',
  paraphrase: 'Paraphrase this sentence',
};

/** Small models drop facts or trail off. A rewrite must keep every name and number, and about the length. */
function isFaithful(original: Text, rewritten: Text, vocabulary: Vocabulary): boolean {
  const names = nameWords(original, vocabulary);
  const numbers = original.words.filter((word) => vocabulary.flags(word) & NUMBER);
  const kept = new Set(rewritten.terms());
  const ratio = rewritten.words.length / original.words.length;
  return (
    ratio >= 0.5 && ratio <= 1.5 && [...names, ...numbers].every((word) => kept.has(vocabulary.term(word)))
  );
}

/** The model's rewrite of a sentence, or the sentence itself where the rewrite is not faithful. */
export async function rewrite(
  raw: string,
  kind: Rewrite,
  generator: TextGenerator,
  vocabulary: Vocabulary,
): Promise<string> {
  const original = new Text(raw, vocabulary);
  const rewritten = await generator.generate({
    instruction: `${INSTRUCTIONS[kind]}, in its own language.`,
    prefix: `${INSTRUCTIONS[kind]}: `,
    text: raw,
    vocabulary,
    opening: '',
    fewestWords: 0,
    mostWords: 2 * original.words.length,
  });
  return isFaithful(original, new Text(rewritten, vocabulary), vocabulary) ? rewritten : raw;
}
