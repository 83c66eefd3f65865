import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { openBaseline } from '../../lib/summarizers/index.ts';
import { parseConfig } from '../../schemas/config/parse.ts';
import type { Prompt } from '../../schemas/rows.ts';
import { lacks } from './needs.ts';

/** t5-small, where tests/services/export-seq2seq.sh puts it. */
export const SEQ2SEQ_MODEL =
  process.env.SEQ2SEQ_MODEL ??
  join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'plumbline/exported/t5-small');

export function lacksSeq2seq(): boolean {
  return lacks('t5-small (run tests/services/export-seq2seq.sh)', existsSync(SEQ2SEQ_MODEL));
}

export function promptOf(source, fields = {}): Prompt {
  const blank = { references: [], title: null, query: null, language: 'en', controls: null };
  return { ...blank, ...fields, source: [source].flat() };
}

/** Opens a method for one piece of work, and closes it. */
export async function withBaseline(baseline, summarize, use) {
  const opened = await openBaseline(parseConfig({ baseline, summarize }));
  try {
    return await use(opened);
  } finally {
    await opened.close();
  }
}

export function summarize(method, settings, prompt, words) {
  return withBaseline(method, settings, (baseline) => baseline.summarize(prompt, words));
}
