/** What a record may lack, and a metric may need. */
export const NEEDS = [
  'source',
  'references',
  'title',
  'query',
  'controls.keywords',
  'controls.entities',
  'controls.words',
  'English or Spanish',
] as const;

export type Need = (typeof NEEDS)[number];
