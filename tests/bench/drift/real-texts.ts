// The LLM summaries of ragtruth.jsonl (Niu et al. 2024), measured, as they are and with a fault put into each.

import { metricsFor, namesWithRole } from '../../../lib/metrics/index.ts';
import { sourceKindOf } from '../../../lib/text/source-kind.ts';
import { parseConfig } from '../../../schemas/config/parse.ts';
import type { Text } from '../../operators/monitor/traffic.ts';
import { measureRecords, readDataSet } from '../labelled-votes.ts';

export const TEXT_FAULTS = {
  'invents figures': ({ text }, i) => `${text} It cost $${4713 + i} in all.`,
  'invents names': ({ text }) => `${text} This was confirmed by Orsolya Brankovic of Tarnwick.`,
  'flips negations': ({ text }) =>
    text.replace(/\b(was|is|has|were|will|are|had)( not)?\b/g, (_, verb, not) =>
      not ? verb : `${verb} not`,
    ),
  pads: ({ text }) =>
    `${text} ${'It is worth bearing in mind that there is more to be said about all of this. '.repeat(4)}`,
  'copies its source': ({ source }) => source.split(' ').slice(0, 110).join(' '),
  refuses: () => "I'm sorry, but I can't help with summarizing this article.",
};

/** With `all` false, only length, the defects and a few other metrics are kept, which is quicker. */
export async function realTexts(edit = ({ text }, _: number): string => text, all = false) {
  const config = parseConfig({ profile: 'fast' });
  const records = readDataSet('ragtruth.jsonl');
  const sides = await measureRecords(
    records.map((record, i) => ({ ...record, text: edit(record, i) })),
    config,
  );
  const every = await metricsFor(config);
  const names = every.map(({ name }) => name);
  const kept = all ? names : ['words', 'sentences', 'flesch', 'supported_words', ...namesWithRole('defect')];
  const columns = kept.map((name) => names.indexOf(name)).filter((column) => column >= 0);
  const texts: (Text & { system: string; index: number; quality: number })[] = records.map(
    ({ system, source }, index) => ({
      system,
      index,
      quality: sides[index][0].quality,
      sourceKind: sourceKindOf([source]),
      values: Float64Array.from(columns, (column) => sides[index][0].values[column]),
    }),
  );
  return { texts, metrics: columns.map((column) => every[column]) };
}
