// What LLM judges answer when they are asked for a number or a side.
import { isFields, structureIn } from './json.ts';

const VALUE_KEYS = ['score', 'value', 'rating', 'verdict', 'winner', 'choice', 'label', 'pass'];
const LONGEST = 64;
const SCORE = /^(?:(?:score|rating|grade) ?[:=]? ?)?([+-]?\d+(?:\.\d+)?)( ?%| ?(?:\/|out of) ?\d+| stars?)?$/;
const SIDE =
  /^(?:(?:verdict|winner) ?: ?)?(?:(?:assistant|model|summary|response) )?([ab]|tie)(?: is better| wins)?$/;
const RELATION = /^([ab]) ?(>>?|<<?|=) ?(?!\1)[ab]$/;

/** The answer without its object, its reasoning around `[[…]]`, its emphasis and its full stop. */
export function answerIn(given: unknown): unknown {
  const outer = typeof given === 'string' ? structureIn(given) : given;
  const value = isFields(outer) ? VALUE_KEYS.map((key) => outer[key]).find((one) => one != null) : outer;
  if (typeof value !== 'string') return value;
  const marked = new Set(value.match(/(?<=\[\[)[^[\]]{1,16}(?=\]\])/g));
  const text = marked.size === 1 ? [...marked][0] : value;
  return text.length > LONGEST ? text : text.replace(/\*+|\.\s*$/g, '').trim();
}

/** `4/5` is 4, so that it agrees with a plain 4 from the same judge. */
export function scoreIn(given: unknown): number {
  const answer = answerIn(given);
  if (typeof answer === 'number' || typeof answer === 'boolean') return Number(answer);
  if (typeof answer !== 'string' || answer.length > LONGEST) return Number.NaN;
  const text = answer.toLowerCase();
  if (/^(pass(ed)?|yes|true)$/.test(text)) return 1;
  if (/^(fail(ed)?|no|false)$/.test(text)) return 0;
  const [, digits, scale] = SCORE.exec(text) ?? [];
  return Number(scale?.endsWith('%') ? `${digits}e-2` : digits);
}

export function verdictIn(given: unknown): string | undefined {
  const answer = answerIn(given);
  if (typeof answer !== 'string' || answer.length > LONGEST) return undefined;
  // MT-Bench's judges write a tie as [[C]].
  if (answer === 'C' && typeof given === 'string' && given.includes('[[C]]')) return 'tie';
  const [, first, relation] = RELATION.exec(answer.toLowerCase()) ?? [];
  if (!relation) return SIDE.exec(answer.toLowerCase())?.[1];
  if (relation === '=') return 'tie';
  return (first === 'a') === relation.startsWith('>') ? 'a' : 'b';
}
