import { bleuTokens, sentenceBleu } from '../../operators/text/bleu.ts';
import { Rouge, type RougeScore } from '../../operators/text/rouge.ts';
import { Text } from '../../operators/text/text.ts';
import { vocabularyFor } from '../../operators/text/vocabulary.ts';
import { PlumblineError } from '../../schemas/errors/index.ts';

/** `rouge_N` for runs of N words; a number after `s` or `su` is the most words between a pair. */
export type RougeKind = `rouge_${number | 'l' | 'lsum' | `${'s' | 'su'}${'' | number}`}`;

export interface RougeSettings<Kind extends RougeKind = RougeKind> {
  /** Default: `rouge_1`, `rouge_2` and `rouge_l`. */
  kinds?: readonly Kind[];
  /** Compare stems, not words. */
  stem?: boolean;
  /** Pool the references as ROUGE-1.5.5 does, instead of taking the one with the best F1. */
  pooled?: boolean;
  /** Chooses the stemmer. Default `en`. */
  language?: string;
}

const DEFAULT_KINDS = ['rouge_1', 'rouge_2', 'rouge_l'] as const;
const KIND = /^rouge_(?:([1-9]\d?)|(l|lsum)|(su?)(\d*))$/;
/** Subsequences and skip-bigrams cost the square of this. */
const MOST_WORDS = 10_000;

function planOf(kind: string): { n: number; compute(rouge: Rouge): RougeScore } {
  const [, n, subsequence, skip, gap] = KIND.exec(kind) ?? [];
  if (n) return { n: Number(n), compute: (scorer) => scorer.n(Number(n)) };
  if (subsequence) return { n: 1, compute: (scorer) => scorer[subsequence as 'l' | 'lsum']() };
  if (skip) return { n: 1, compute: (scorer) => scorer[skip as 's' | 'su'](gap ? Number(gap) : undefined) };
  const kinds = 'rouge_1 to rouge_99, rouge_l, rouge_lsum, or rouge_s or rouge_su with an optional gap';
  throw new PlumblineError('bad-argument', `${kind} is no kind of ROUGE. Use ${kinds}.`);
}

/** The candidate and then its references, in NFC as the pipeline has them. */
function textsOf(candidate: string, references: string | readonly string[]): string[] {
  const texts = [candidate].concat(references);
  if (typeof candidate !== 'string' || texts.length < 2 || texts.some((text) => typeof text !== 'string')) {
    throw new PlumblineError('bad-argument', 'Expected a candidate and at least one reference, all strings.');
  }
  return texts.map((text) => text.normalize('NFC'));
}

/** ROUGE of a candidate against one or several references. */
export function rouge<Kind extends RougeKind = (typeof DEFAULT_KINDS)[number]>(
  candidate: string,
  references: string | readonly string[],
  { kinds, stem, pooled, language = 'en' }: RougeSettings<Kind> = {},
): Record<Kind, RougeScore> {
  const names: readonly RougeKind[] = kinds ?? DEFAULT_KINDS;
  const plans = names.map(planOf);
  const vocabulary = vocabularyFor(language);
  const texts = textsOf(candidate, references).map((raw) => new Text(raw, vocabulary));
  if (texts.some(({ words }) => words.length > MOST_WORDS)) {
    throw new PlumblineError('bad-argument', `ROUGE takes texts of up to ${MOST_WORDS} words.`);
  }
  const longest = Math.max(1, ...plans.map(({ n }) => n));
  const scorer = new Rouge(texts[0], texts.slice(1), { stem, pooled, longest });
  const scores: Partial<Record<RougeKind, RougeScore>> = {};
  for (let i = 0; i < names.length; i++) scores[names[i]] = plans[i].compute(scorer);
  return scores as Record<Kind, RougeScore>;
}

/** Sentence BLEU from 0 to 1, ignoring case. */
export function bleu(candidate: string, references: string | readonly string[]): number {
  const vocabulary = vocabularyFor('en');
  const [text, ...others] = textsOf(candidate, references);
  return sentenceBleu(
    text,
    others.map((raw) => bleuTokens(raw, vocabulary)),
    vocabulary,
  );
}
