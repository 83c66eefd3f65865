import { addRow, cosine, normalize } from '../../neural/embedding.ts';
import type { Encoder } from '../../neural/encoder.ts';
import { clamp, groupBy, sum } from '../../statistics/aggregates.ts';
import { seededRandom } from '../../statistics/random.ts';
import { type Sentence, type Source, totalWords } from '../source.ts';
import { byScore, sentencesToCluster } from './rankings.ts';

const MOST_ROUNDS = 25;

/** k-means++ (Arthur and Vassilvitskii, 2007). Gives fewer than k when fewer vectors differ. */
function firstCentres(vectors: readonly Float32Array[], k: number): Float32Array[] {
  const random = seededRandom(1);
  const centres: Float32Array[] = [];
  const gaps = vectors.map(() => 2);
  while (centres.length < k) {
    let point = random() * sum(gaps);
    const drawn = gaps.findIndex((gap) => {
      point -= gap;
      return point < 0;
    });
    if (drawn < 0) break;
    centres.push(vectors[drawn]);
    for (const [i, vector] of vectors.entries())
      gaps[i] = Math.min(gaps[i], 1 - cosine(vector, vectors[drawn]));
  }
  return centres;
}

function centreOf(members: readonly Float32Array[]): Float32Array {
  const centre = new Float32Array(members[0].length);
  for (const member of members) addRow(centre, member, 0);
  return normalize(centre);
}

/** Clusters of unit vectors, the largest first, each listing its members from its centre outwards. */
export function kMeans(vectors: readonly Float32Array[], k: number): number[][] {
  let centres = firstCentres(vectors, k);
  let clusters: number[][] = [];
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const nearest = (i: number): number => {
      const cosines = centres.map((centre) => cosine(vectors[i], centre));
      return cosines.indexOf(Math.max(...cosines));
    };
    const next = [...groupBy(vectors.keys(), nearest).values()];
    if (JSON.stringify(next) === JSON.stringify(clusters)) break;
    clusters = next;
    centres = clusters.map((members) => centreOf(members.map((i) => vectors[i])));
  }
  const outwards = clusters.map((members, c) => {
    const cosines = members.map((i) => cosine(vectors[i], centres[c]));
    return byScore(members, cosines);
  });
  return outwards.sort((a, b) => b.length - a.length);
}

/**
 * One cluster per sentence that fits the budget. Ranks each cluster's most central sentence, then its second,
 * and so on.
 */
export async function rankByKMeans(
  source: Source,
  words: number,
  encoder: Encoder,
  most: number,
): Promise<Sentence[]> {
  const sentences = sentencesToCluster(source, most);
  const embeddings = await Promise.all(
    sentences.map(({ raw }) => encoder.embed(raw, source.prompt.language)),
  );
  const meanLength = totalWords(sentences) / sentences.length;
  const k = clamp(Math.round(words / meanLength), 1, sentences.length);
  const vectors = embeddings.map(({ whole }) => whole);
  return kMeans(vectors, k)
    .flatMap((members) => members.map((i, turn) => ({ sentence: sentences[i], turn })))
    .sort((a, b) => a.turn - b.turn)
    .map(({ sentence }) => sentence);
}
