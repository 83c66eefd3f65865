import { z } from 'zod';
import { count, flag, oneOf, section, text } from './types.ts';

export const featurizeSettings = {
  profile: oneOf('standard', 'fast').describe(
    '`standard` adds the semantic metrics, which use MiniLM; `fast` needs no neural model and no download.',
  ),
  encoder: section({
    model: text('Xenova/all-MiniLM-L6-v2').describe(
      'A name on the Hugging Face hub, or a folder with `tokenizer.json` and `onnx/`.',
    ),
    precision: oneOf('int8', 'fp32').describe(
      '`int8` reads `onnx/model_quantized.onnx`; `fp32` reads `onnx/model.onnx`, and is slower.',
    ),
    cache: z.string().min(1).optional().meta({
      description: 'The folder that downloaded models are kept in.',
      shownDefault: '~/.cache/plumbline/models',
    }),
    memory: count(64_000_000).describe('Bytes of embeddings that each worker keeps.'),
  }),
  rouge: section({
    stem: flag.describe('ROUGE compares stems, not words.'),
    pooled: flag.describe('ROUGE pools the references as ROUGE-1.5.5 does, instead of taking the best one.'),
  }),
  customMetrics: z
    .array(z.string().min(1))
    .default([])
    .describe('Paths of JavaScript modules whose default export is a metric of your own, or a list of them.'),
};
