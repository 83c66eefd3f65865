// Query-guided summaries by star clustering (Luna-Tlatelpa et al., section 3).
import type { StarVariant } from '../../../schemas/config/summarize.ts';
import { askedTerms, type Sentence, type Source } from '../source.ts';
import { byScore, sentencesToCluster } from './rankings.ts';
import { blockOf, LANES, lengthsOf, SparseRows } from './sparse-rows.ts';
import { Tcor } from './tcor.ts';
import { Tfidf } from './tfidf.ts';

export interface Similarities {
  /** The cosine of sentences i and j < i is `between[i][j]`. */
  between: Float32Array[];
  toQuery: number[];
}

/** Between tf-idf vectors, or with `tcor` between their TCOR vectors. */
export function similarities(space: Tfidf, query: Float64Array, tcor: Tcor | null): Similarities {
  const texts = [...space.vectors, { ids: [...query.keys()], values: [...query] }];
  const matrix = new SparseRows(texts);
  const lengths: number[] = [];
  const between: Float32Array[] = [];
  for (let first = 0; first < texts.length; first += LANES) {
    const end = Math.min(first + LANES, texts.length);
    const block = blockOf(texts.slice(first, end), space.size);
    lengths.push(...(tcor?.toProbes(block) ?? lengthsOf(block)));
    const dots = matrix.addProduct(block, new Float64Array(LANES * (end - 1)));
    for (let i = first; i < end; i++) {
      const cosines = new Float32Array(i);
      for (let j = 0; j < i; j++) cosines[j] = dots[LANES * j + i - first] / (lengths[i] * lengths[j] || 1);
      between.push(cosines);
    }
  }
  return { toQuery: [...(between.pop() as Float32Array)], between };
}

/** The mean cosine over all pairs, plus so many standard deviations. */
export function thresholdOf(between: readonly Float32Array[], deviations: number): number {
  let [pairs, sum, squares] = [0, 0, 0];
  for (const row of between) {
    pairs += row.length;
    for (let j = 0; j < row.length; j++) {
      sum += row[j];
      squares += row[j] * row[j];
    }
  }
  const mean = sum / (pairs || 1);
  return mean + deviations * Math.sqrt(Math.max(0, squares / (pairs || 1) - mean * mean));
}

/**
 * The star cover of Aslam, Pelekhov and Rus: the best-connected sentence that is in no star yet becomes
 * a centre, and its neighbours its satellites. Each star lists its centre first; satellites may be shared.
 */
export function starClusters(between: readonly Float32Array[], threshold: number): number[][] {
  // A low threshold is often negative, and sentences with nothing in common are still no neighbours.
  const least = Math.max(threshold, Number.MIN_VALUE);
  const all = [...between.keys()];
  const degrees = new Int32Array(all.length);
  between.forEach((row, i) => {
    for (let j = 0; j < i; j++) {
      if (row[j] < least) continue;
      degrees[i]++;
      degrees[j]++;
    }
  });
  const covered = new Uint8Array(all.length);
  const stars: number[][] = [];
  for (const centre of byScore(all, degrees)) {
    if (covered[centre]) continue;
    const satellites = all.filter(
      (other) => other !== centre && between[Math.max(centre, other)][Math.min(centre, other)] >= least,
    );
    for (const satellite of satellites) covered[satellite] = 1;
    stars.push([centre, ...satellites]);
  }
  return stars;
}

/** One sentence from each star, by nearness to the query; then the others, in case those are too few. */
export function rankByStars(source: Source, variant: StarVariant, most: number): Sentence[] {
  const [vectors, threshold, pick] = variant.split('-');
  const sentences = sentencesToCluster(source, most);
  const space = new Tfidf(sentences);
  const query = space.vectorOf(askedTerms(source)) ?? space.whole;
  const { between, toQuery } = similarities(space, query, vectors === 'tcor' ? new Tcor(space) : null);
  const nearer = (a: number, b: number): number => (toQuery[b] > toQuery[a] ? b : a);
  const stars = starClusters(between, thresholdOf(between, threshold === 'high' ? 1 : -1));
  const picked = new Set(stars.map((star) => (pick === 'centre' ? star[0] : star.reduce(nearer))));
  // A sentence that shares nothing with any other is a star of its own, and no use to the query.
  const leads = (i: number): number => Number(picked.has(i) && toQuery[i] > 0);
  return byScore([...sentences.keys()], toQuery)
    .sort((a, b) => leads(b) - leads(a))
    .map((i) => sentences[i]);
}
