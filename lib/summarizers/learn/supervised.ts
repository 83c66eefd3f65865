import { byScore } from '../extract/rankings.ts';
import type { Sentence, Source } from '../source.ts';
import { type Classifier, Examples, type TrainedFile } from './classifier.ts';
import { sentenceFeatures } from './features.ts';
import { oracleSentences, referencesOf } from './oracle.ts';

export async function trainSupervised(
  sources: AsyncIterable<Source> | Iterable<Source>,
): Promise<TrainedFile> {
  const examples = new Examples();
  for await (const source of sources) {
    const references = referencesOf(source);
    if (references.length === 0) continue;
    const labels = new Float64Array(source.sentences.length);
    for (const reference of references) {
      for (const { index } of oracleSentences(source, reference)) labels[index]++;
    }
    for (const [s, row] of sentenceFeatures(source).entries())
      examples.add(row, labels[s] / references.length);
  }
  return examples.train('supervised');
}

/** By the chance that the oracle takes a sentence. One that repeats three terms of a better one goes last. */
export function rankByClassifier(source: Source, classifier: Classifier): Sentence[] {
  const said = new Set<string>();
  const fresh: Sentence[] = [];
  const repeating: Sentence[] = [];
  for (const sentence of byScore(source.sentences, classifier.probabilities(sentenceFeatures(source)))) {
    const { terms } = sentence;
    const trigrams = Array.from(terms.subarray(2), (term, i) => `${terms[i]} ${terms[i + 1]} ${term}`);
    if (trigrams.some((trigram) => said.has(trigram))) repeating.push(sentence);
    else {
      fresh.push(sentence);
      for (const trigram of trigrams) said.add(trigram);
    }
  }
  return [...fresh, ...repeating];
}
