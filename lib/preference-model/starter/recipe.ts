// How a starter model is trained. The accuracy benchmark trains one per fold in the same way.
import type { Choice, MetricId, Prompt, Side } from '../../../schemas/rows.ts';
import { columnWithRole } from '../../metrics/index.ts';
import type { Measurer } from '../../metrics/measurer.ts';
import { MetricSpace } from '../../metrics/metric-space.ts';
import { train } from '../fit/train.ts';
import { type Example, trainingSet } from '../fit/training-set.ts';
import { DEFAULT_HYPERPARAMETERS } from '../fit/trees.ts';
import { type ModelContent, type ModelFile, toModelFile } from '../model-file.ts';

/** A record of a public data set: a comparison, or an output with its `text`. */
export type DataSetRecord = Partial<Omit<Prompt, 'source'>> & {
  request: string;
  source?: string | string[];
} & ({ a: { text: string }; b: { text: string }; choice: Choice } | { text: string });

/** A record's one or two texts, in single precision as the store keeps them. */
export async function measureRecord(record: DataSetRecord, measurer: Measurer): Promise<Side[]> {
  const { source = [], references = [], title = null, language = 'en' } = record;
  const prompt = {
    source: [source].flat(),
    references,
    title,
    language,
    isLanguageKnown: true,
    query: null,
    controls: null,
  };
  const texts = ('a' in record ? [record.a, record.b] : [record]).map(({ text }) => text.normalize().trim());
  const unscored = { scores: new Map(), ratings: new Map(), system: null, quality: Number.NaN };
  const measured = await measurer.measure(prompt, texts);
  return measured.map(({ values, isReference }) => ({
    values: Float32Array.from(values),
    isReference,
    ...unscored,
  }));
}

/** A starter also learns from each comparison without its prompt, since some users send only the texts. */
export function withoutPrompt<Item extends DataSetRecord>(record: Item): Item {
  return { ...record, source: undefined, title: undefined, references: undefined };
}

/**
 * The one weight that is set and not learnt. People were shown almost no text that loops, so their votes
 * would reward one for its length. This makes a text said twice lose about 5 in log-odds.
 */
function penalizeLoops({ columns, whole, withoutFold }: ModelContent): void {
  const column = columnWithRole(columns, 'loop');
  columns[column].scale = 0.5;
  for (const { weights } of [whole, ...withoutFold]) for (const own of weights) own[column] = -6;
}

/** `sourceless` holds the same votes, measured `withoutPrompt`. */
export function buildStarter(
  { votes, sourceless }: Record<'votes' | 'sourceless', readonly Example[]>,
  metrics: readonly MetricId[],
  time: number,
): ModelFile {
  const setup = { space: new MetricSpace(metrics, [], []), only: null, prior: null, workers: 1 };
  const set = trainingSet([...votes, ...sourceless], setup);
  if (!set) throw new Error('No metric tells the two texts of any pair apart.');
  const { content } = train(set, DEFAULT_HYPERPARAMETERS);
  penalizeLoops(content);
  return toModelFile(content, { starter: true, votes: votes.length, time });
}
