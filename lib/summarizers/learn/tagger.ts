// CTRLsum's keywords: learning to tag them, choosing them at run time, and pairs for fine-tuning.
import type { Config } from '../../../schemas/config/index.ts';
import { groupBy, mean } from '../../statistics/aggregates.ts';
import { hash32 } from '../../statistics/hash.ts';
import { seededRandom } from '../../statistics/random.ts';
import { byScore } from '../extract/rankings.ts';
import type { Source } from '../source.ts';
import { type Classifier, Examples, type TrainedFile } from './classifier.ts';
import { wordFeatures } from './features.ts';
import { oracleKeywords, referencesOf, type WordPosition } from './oracle.ts';

type Settings = Config['summarize']['keywords'];

/** Keywords per length bucket, until training has counted them in the user's references. */
const UNTRAINED_BUCKETS = [4, 8, 12, 18, 26];

/** The words in the source's order, one string for each sentence. */
function keywordStrings(places: readonly WordPosition[], { vocabulary }: Source): string[] {
  const ordered = places.toSorted((a, b) => a.sentence.index - b.sentence.index || a.word - b.word);
  return [...groupBy(ordered, ({ sentence }) => sentence).values()].map((group) =>
    group.map(({ sentence, word }) => vocabulary.spell(sentence.cased[word])).join(' '),
  );
}

export async function trainTagger(sources: AsyncIterable<Source> | Iterable<Source>): Promise<TrainedFile> {
  const examples = new Examples();
  const lengths: { words: number; keywords: number }[] = [];
  for await (const source of sources) {
    const references = referencesOf(source);
    if (references.length === 0) continue;
    const labels = source.sentences.map(({ words }) => new Float64Array(words.length));
    for (const reference of references) {
      const keywords = oracleKeywords(source, reference);
      for (const { sentence, word } of keywords) labels[sentence.index][word]++;
      lengths.push({ words: reference.words.length, keywords: keywords.length });
    }
    for (const { place, row } of wordFeatures(source)) {
      examples.add(row, labels[place.sentence.index][place.word] / references.length);
    }
  }
  const file = examples.train('ctrlsum');
  const counts = lengths.sort((a, b) => a.words - b.words).map(({ keywords }) => keywords);
  const fifth = counts.length / UNTRAINED_BUCKETS.length;
  const buckets = UNTRAINED_BUCKETS.map((_, b) =>
    Math.max(1, Math.round(mean(counts.slice(Math.floor(b * fifth), Math.ceil((b + 1) * fifth))))),
  );
  return { ...file, buckets };
}

/**
 * The best-rated words of the best-rated sentences: those above the threshold, or as many as the length
 * bucket calls for. Without a tagger, a word's rating is its tf-idf as a share of the highest.
 */
export function keywordsFor(
  source: Source,
  tagger: Classifier | null,
  { sentences, threshold, most }: Settings,
  bucket?: number,
): string[] {
  const words = wordFeatures(source);
  const ratings = tagger?.probabilities(words.map(({ row }) => row)) ?? words.map(({ weight }) => weight);
  const rated = words.map(({ place }, i) => ({ ...place, rating: ratings[i] }));
  const groups = [...groupBy(rated, ({ sentence }) => sentence).values()];
  const means = groups.map((group) => mean(group.map(({ rating }) => rating)));
  const candidates = byScore(groups, means)
    .slice(0, sentences)
    .flat()
    .sort((a, b) => b.rating - a.rating);
  const distinct = [...groupBy(candidates, ({ sentence, word }) => sentence.words[word]).values()].map(
    ([best]) => best,
  );
  const buckets = tagger?.buckets ?? UNTRAINED_BUCKETS;
  // If few words pass the threshold, take as many as the shortest bucket: that beats having no keywords.
  const sure = Math.max(buckets[0], distinct.filter(({ rating }) => rating > threshold).length);
  return keywordStrings(
    distinct.slice(0, bucket === undefined ? Math.min(most, sure) : buckets[bucket]),
    source,
  );
}

/** For each reference, its oracle keywords. Dropout teaches a model to say more than the keywords do. */
export function trainingKeywords(source: Source, dropout: number): { keywords: string[]; target: string }[] {
  return referencesOf(source).map((reference) => {
    const random = seededRandom(hash32(reference.raw));
    const kept = oracleKeywords(source, reference).filter(() => random() >= dropout);
    return { keywords: keywordStrings(kept, source), target: reference.raw };
  });
}
