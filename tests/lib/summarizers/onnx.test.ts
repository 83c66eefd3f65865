import { describe, expect, test } from 'vitest';
import { likeliest } from '../../../lib/summarizers/generate/onnx-generator.ts';
import { lacksSeq2seq, promptOf, SEQ2SEQ_MODEL, summarize, withBaseline } from '../../support/baselines.ts';
import { scratch } from '../../support/cli.ts';
import { FERRY, KOREAN, SPANISH } from './samples.ts';

test('decoding repeats no trigram, and takes no banned piece', () => {
  const logits = () => Float32Array.of(0, 1, 2, 3);
  expect(likeliest(logits(), [1, 2, 3, 2], [])).toBe(3);
  expect(likeliest(logits(), [1, 2, 3, 1, 2], [])).toBe(2);
  expect(likeliest(logits(), [1, 2, 3, 1, 2], [2])).toBe(1);
});

test('a folder with no model is a clear error', async () => {
  await expect(summarize('seq2seq', { model: scratch() }, promptOf(FERRY), 20)).rejects.toMatchObject({
    code: 'seq2seq-unavailable',
    message: expect.stringContaining('config.json'),
  });
});

describe.skipIf(lacksSeq2seq())('t5-small', () => {
  const model = SEQ2SEQ_MODEL;

  test('writes what PyTorch writes', async () => {
    // From transformers' generate(do_sample=False, no_repeat_ngram_size=3) on google-t5/t5-small.
    const expected =
      'ferry to Tarn Island cancelled after storm damaged harbour. ferry company will refund every ticket.';
    const settings = { model, precision: 'fp32' };
    expect(await summarize('seq2seq', settings, promptOf(FERRY), 16)).toBe(expected);
  });

  test('seq2seq keeps to the budget, reads a source past its window, and refuses what it cannot read', () =>
    withBaseline('seq2seq', { model }, async (baseline) => {
      const summary = await baseline.summarize(promptOf(FERRY), 12);
      expect(summary).toMatch(/ferry/i);
      expect(summary.split(' ').length).toBeLessThanOrEqual(12);
      expect(await baseline.summarize(promptOf(FERRY), 12)).toBe(summary);
      expect(await baseline.summarize(promptOf(Array(500).fill(FERRY)), 10)).toMatch(/ferry|storm|harbour/i);
      expect(await baseline.summarize(promptOf('The ferry is late.', { query: 'the' }), 10)).toMatch(
        /ferry/i,
      );
      expect(await baseline.summarize(promptOf(''), 12)).toBe('');
      for (const prompt of [promptOf(KOREAN), promptOf(SPANISH, { language: 'es' })]) {
        await expect(baseline.summarize(prompt, 12)).rejects.toMatchObject({ code: 'unreadable-source' });
      }
    }));

  test('ctrlsum goes on from its prompt', async () => {
    const summary = await summarize('ctrlsum', { model, prompt: 'Mayor Ana Ruiz' }, promptOf(FERRY), 14);
    expect(summary).toMatch(/^Mayor Ana Ruiz .*harbour/);
  });
});
