import { bleuTokens, sentenceBleu } from '../../lib/text/bleu.ts';
import { toNfc } from '../../lib/text/normalize.ts';
import { Rouge, type RougeScore } from '../../lib/text/rouge.ts';
import { Text } from '../../lib/text/text.ts';
import { type Vocabulary, vocabularyFor } from '../../lib/text/vocabulary.ts';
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
const KIND = /^rouge_(?:([1-9]\d?)|(l|lsum)|(su?)(\d{0,4}))$/;
/** Subsequences and skip-bigrams take time quadratic in this. */
const MOST_WORDS = 10_000;

interface Plan {
  n: number;
  compute(rouge: Rouge): RougeScore;
}

const plans = new Map<string, Plan>();

function parseKind(kind: string): Plan {
  const [, n, subsequence, skip, gap] = KIND.exec(kind) ?? [];
  if (n) return { n: Number(n), compute: (scorer) => scorer.n(Number(n)) };
  if (subsequence) return { n: 1, compute: (scorer) => scorer[subsequence as 'l' | 'lsum']() };
  if (skip) return { n: 1, compute: (scorer) => scorer[skip as 's' | 'su'](gap ? Number(gap) : undefined) };
  const kinds = 'rouge_1 to rouge_99, rouge_l, rouge_lsum, or rouge_s or rouge_su with an optional gap';
  throw new PlumblineError('bad-argument', `${kind} is not a kind of ROUGE. Use ${kinds}.`);
}

function planOf(kind: string): Plan {
  if (!plans.has(kind)) plans.set(kind, parseKind(kind));
  return plans.get(kind) as Plan;
}

/** In NFC, as texts are in the pipeline. */
function normalized(text: string): string {
  if (typeof text === 'string') return toNfc(text);
  throw new PlumblineError('bad-argument', 'Expected a candidate and references that are all strings.');
}

function listOf(references: string | readonly string[]): readonly string[] {
  if (!Array.isArray(references)) return [references as string];
  if (references.length > 0) return references;
  throw new PlumblineError('bad-argument', 'Expected at least one reference.');
}

function read(raw: string, vocabulary: Vocabulary): Text {
  const text = new Text(normalized(raw), vocabulary);
  if (text.words.length <= MOST_WORDS) return text;
  throw new PlumblineError('bad-argument', `ROUGE takes texts of up to ${MOST_WORDS} words.`);
}

/** ROUGE of a candidate against one or several references. */
export function rouge<Kind extends RougeKind = (typeof DEFAULT_KINDS)[number]>(
  candidate: string,
  references: string | readonly string[],
  { kinds, stem, pooled, language = 'en' }: RougeSettings<Kind> = {},
): Record<Kind, RougeScore> {
  const names: readonly RougeKind[] = kinds ?? DEFAULT_KINDS;
  const longest = names.reduce((most, name) => Math.max(most, planOf(name).n), 1);
  const vocabulary = vocabularyFor(language);
  const others = listOf(references).map((raw) => read(raw, vocabulary));
  const scorer = new Rouge(read(candidate, vocabulary), others, { stem, pooled, longest });
  const scores: Partial<Record<RougeKind, RougeScore>> = {};
  for (const name of names) scores[name] = planOf(name).compute(scorer);
  return scores as Record<Kind, RougeScore>;
}

/** Sentence BLEU from 0 to 1, ignoring case. */
export function bleu(candidate: string, references: string | readonly string[]): number {
  const vocabulary = vocabularyFor('en');
  const others = listOf(references).map((raw) => bleuTokens(normalized(raw), vocabulary));
  return sentenceBleu(normalized(candidate), others, vocabulary);
}
