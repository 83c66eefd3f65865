import { z } from 'zod';

const count = z.int().positive();

export const inputSettings = {
  language: z.string().default('en').describe('The language (BCP 47) of records that name none.'),
  limits: z
    .strictObject({
      recordBytes: count.default(1_000_000).describe('Bytes per record.'),
      words: count.default(10_000).describe('Words per summary or reference.'),
      references: count.default(64).describe('References per record.'),
      scores: count.default(64).describe('Distinct names among your scores and verdicts.'),
      systems: count.default(200).describe('Distinct systems; later ones are reported together as `other`.'),
      tags: count.default(32).describe('Tags per record.'),
      depth: count.default(32).describe('Levels of nesting in JSON.'),
      bodyBytes: count.default(16_000_000).describe('Bytes per HTTP body.'),
    })
    .prefault({}),
};
