import { isYielding } from '../../lib/metrics/index.ts';
import { languageOf } from '../../lib/text/language.ts';
import { Text } from '../../lib/text/text.ts';
import { Vocabulary } from '../../lib/text/vocabulary.ts';
import type { Config } from '../../schemas/config/index.ts';
import type { ErrorCode } from '../../schemas/errors/index.ts';
import { parseScoreName, RESERVED_NAMES } from '../../schemas/names.ts';
import type { CleanedRow, FeedbackRow } from '../../schemas/rows.ts';
import type { Context } from '../operator.ts';
import { Refusal } from './refusal.ts';

/** Throws a Refusal for a row that is past a limit, or that gives a score a reserved name. */
export function limitCheck(context: Context): (row: CleanedRow | FeedbackRow) => void {
  const { limits } = context.config;
  const reserved = new Set([
    ...RESERVED_NAMES,
    ...context.metrics.filter((metric) => !isYielding(metric)).map(({ name }) => name),
  ]);

  function atMost(count: number, limit: keyof Config['limits'], code: ErrorCode, what: string): void {
    if (count <= limits[limit]) return;
    throw new Refusal(code, `${count} ${what}, over the limit of ${limits[limit]} (limits.${limit}).`);
  }

  function checkWords(text: string, what: string): void {
    // A word has at least one character, so a short text needs no tokenizing.
    if (text.length <= limits.words) return;
    const { words } = new Text(text, new Vocabulary(languageOf(context.config.language)));
    atMost(words.length, 'words', 'too-many-words', what);
  }

  return (row) => {
    if (row.time > context.now() + limits.future) {
      const days = Math.round((row.time - context.now()) / 864e5);
      throw new Refusal('far-future', `time: ${days} days ahead of the clock, past limits.future.`);
    }
    for (const name of [...row.verdicts.keys(), ...row.a.scores.keys(), ...(row.b?.scores.keys() ?? [])]) {
      const { base } = parseScoreName(name);
      if (reserved.has(base))
        throw new Refusal('reserved-score', `${base} is the name of a built-in metric.`);
    }
    if (!('prompt' in row)) return;
    atMost(row.tags.size, 'tags', 'too-many-tags', 'tags');
    atMost(row.prompt.references.length, 'references', 'too-many-references', 'references');
    checkWords(row.a.text, 'words in a summary');
    checkWords(row.b?.text ?? '', 'words in a summary');
    for (const reference of row.prompt.references) checkWords(reference, 'words in a reference');
  };
}
