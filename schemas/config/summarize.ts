import { z } from 'zod';
import { count, duration, oneOf, optionalText, positive, section } from './types.ts';

const share = z.number().min(0).max(1);

const METHODS = [
  'lead',
  'tfidf',
  'kmeans',
  'supervised',
  'query',
  'query-ngram',
  'star',
  'seq2seq',
  'ctrlsum',
] as const;

export const STAR_VARIANTS = [
  'tcor-high-nearest',
  'tcor-high-centre',
  'tcor-low-nearest',
  'tcor-low-centre',
  'tfidf-high-nearest',
  'tfidf-high-centre',
  'tfidf-low-nearest',
  'tfidf-low-centre',
] as const;

const ORDERS = ['source', 'date', 'similarity', 'entity', 'rank'] as const;
const DELETIONS = ['appositives', 'attributions', 'adverbs', 'prepositions'] as const;
const REWRITES = ['synonyms', 'paraphrase'] as const;

export type Method = (typeof METHODS)[number];
export type StarVariant = (typeof STAR_VARIANTS)[number];
export type Order = (typeof ORDERS)[number];
export type Deletion = (typeof DELETIONS)[number];
export type Rewrite = (typeof REWRITES)[number];

export const summarizeSettings = {
  baseline: z
    .enum(METHODS)
    .optional()
    .describe("Pairs each output with this method's summary of its source, at the same length."),
  summarize: section({
    words: positive.optional().meta({
      description: 'The most words that `plumbline summarize` writes.',
      shownDefault: "the record's `controls.words`, else 100",
    }),
    star: z
      .enum(STAR_VARIANTS)
      .default('tcor-high-nearest')
      .describe('The sentence vectors, the threshold, and what `star` takes from each cluster.'),
    clustered: positive
      .max(10_000)
      .default(2500)
      .describe('The most sentences that `star` and `kmeans` cluster. The most relevant are kept.'),
    order: z.enum(ORDERS).default('source').describe('The order of the extracted sentences.'),
    simplify: z
      .array(z.enum([...DELETIONS, ...REWRITES]))
      .default([])
      .describe('What to drop from extracted sentences; `synonyms` and `paraphrase` use the model.'),
    trained: z
      .string()
      .min(1)
      .optional()
      .describe('The file that `summarize --train` wrote, for `supervised` or `ctrlsum`.'),
    model: z.string().min(1).optional().meta({
      description: "An ONNX encoder-decoder, by hub name or folder; with an endpoint, its model's name.",
      shownDefault: 'Xenova/t5-small',
    }),
    precision: oneOf('int8', 'fp32').describe("`int8` reads the model's `_quantized.onnx` files."),
    prefix: optionalText.meta({
      description: "What an ONNX model's input starts with.",
      shownDefault: "the one in the model's config.json",
    }),
    endpoint: z
      .url({ protocol: /^https?$/ })
      .refine((url) => !/^[^/]*\/\/[^/]*@/.test(url), { error: 'give the key as summarize.apiKey' })
      .optional()
      .describe('The base address of an OpenAI-compatible API, which is sent the sources. Replaces ONNX.'),
    apiKey: z
      .string()
      .regex(/^[!-~]+$/, { error: 'expected printable ASCII with no spaces' })
      .optional()
      .describe("The endpoint's bearer token."),
    timeout: duration('60s').describe('How long to wait for each answer of the endpoint.'),
    bucket: z
      .int()
      .min(0)
      .max(4)
      .optional()
      .describe('The length that `ctrlsum` aims for, from 0 (shortest) to 4.'),
    prompt: z
      .string()
      .min(1)
      .optional()
      .describe('How `ctrlsum` starts: `contribution`, `purpose`, `question`, or words of your own.'),
    keywords: section({
      sentences: count(10).describe('`ctrlsum` takes keywords from this many top sentences.'),
      threshold: share.default(0.25).describe('The tagger score that a keyword must exceed.'),
      most: count(30).describe('The most keywords that `ctrlsum` takes.'),
      dropout: share.default(0.2).describe('The chance that a keyword is left out of a training pair.'),
      separator: z.string().default(' => ').describe('The text between the keywords and the source.'),
    }),
  }),
};
