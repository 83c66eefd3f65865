import type { Language } from '../text/language-rules.ts';

/** What a record may lack, and a metric may need. */
export const NEEDS = [
  'source',
  'references',
  'title',
  'query',
  'controls.keywords',
  'controls.entities',
  'controls.words',
  'English',
  'English or Spanish',
  'capitalised names',
] as const;

export type Need = (typeof NEEDS)[number];

/** The needs that concern a language, and whether one meets them. */
export const LANGUAGE_NEEDS: Partial<Record<Need, (language: Language) => boolean>> = {
  English: ({ pronouns }) => pronouns.length > 0,
  'English or Spanish': ({ readability }) => readability !== null,
  'capitalised names': ({ hasPlainNames }) => hasPlainNames === true,
};

/** A set of needs as bits, so that one test per metric and text suffices. */
export function bitsOf(needs: readonly Need[]): number {
  return needs.reduce((bits, need) => bits | (1 << NEEDS.indexOf(need)), 0);
}
