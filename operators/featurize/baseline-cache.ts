import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Encoder } from '../../lib/neural/encoder.ts';
import { openBaseline } from '../../lib/summarizers/index.ts';
import { readClaims } from '../../lib/text/claims.ts';
import { Text } from '../../lib/text/text.ts';
import { vocabularyFor } from '../../lib/text/vocabulary.ts';
import type { Config } from '../../schemas/config/index.ts';
import type { Prompt } from '../../schemas/rows.ts';

const MOST_CHARACTERS = 8_000_000;
/** What a key and its bookkeeping cost, in the same unit. */
const ENTRY_SIZE = 100;

export interface BaselineCache {
  /** The baseline's summary with as many words as `text`; empty if the source has none. */
  summaryFor(prompt: Prompt, text: string): Promise<string>;
  close(): Promise<void>;
}

/** Makes each summary once per source and length. */
export async function openBaselineCache(
  config: Config,
  encoder: Encoder | undefined,
): Promise<BaselineCache> {
  const baseline = await openBaseline(config, encoder);
  const summaries = new LRUCache<string, string>({
    maxSize: MOST_CHARACTERS,
    sizeCalculation: (summary) => summary.length + ENTRY_SIZE,
  });
  const digests = new WeakMap<Prompt, string>();
  return {
    async summaryFor(prompt, text): Promise<string> {
      // A baseline may read all of a prompt but its references.
      const visible = { ...prompt, references: [] };
      const digest =
        digests.get(prompt) ?? createHash('sha256').update(JSON.stringify(visible)).digest('base64');
      digests.set(prompt, digest);
      const words = new Text(readClaims(text).text, vocabularyFor(prompt.language)).words.length || 1;
      const key = `${words} ${digest}`;
      let summary = summaries.get(key);
      if (summary === undefined) {
        // Cloned, because a slice of a string keeps the whole source in memory.
        summary = structuredClone(await baseline.summarize(visible, words));
        summaries.set(key, summary);
      }
      return summary;
    },
    close: async () => baseline.close(),
  };
}
