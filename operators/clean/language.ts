import { recogniseLanguage } from '../../lib/text/recognise-language.ts';
import type { CleanedRow } from '../../schemas/rows.ts';

/**
 * Replaces the default language of a row that named none. The source comes first, so that a summary in the
 * wrong language still counts among its source's language.
 */
export async function settleLanguage({ prompt, a }: CleanedRow): Promise<void> {
  if (prompt.isLanguageKnown) return;
  for (const raw of [prompt.source.join('\n'), prompt.references.join('\n')]) {
    const language = raw && (await recogniseLanguage(raw, prompt.language));
    if (!language) continue;
    Object.assign(prompt, { language, isLanguageKnown: true });
    return;
  }
  prompt.language = (await recogniseLanguage(a.text, prompt.language)) ?? prompt.language;
}
