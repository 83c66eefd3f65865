import { sum, sumBy } from './aggregates.ts';
import type { Share } from './interval.ts';
import { countSmaller, ranks } from './ranks.ts';

/** The area under the ROC curve; equal scores count half. Labels are 0 or 1. NaN unless both occur. */
export function auc(scores: ArrayLike<number>, labels: ArrayLike<number>): number {
  const ranked = ranks(scores);
  const positives = sum(labels);
  const rankSum = sumBy(ranked, (rank, i) => labels[i] * rank);
  return (rankSum - (positives * (positives + 1)) / 2) / (positives * (ranked.length - positives));
}

/** For each item, the others that score and grade put in the same order as it, less those in opposite orders. */
function netConcordant(scores: ArrayLike<number>, grades: ArrayLike<number>, sizes: number[]): Int32Array {
  const size = scores.length;
  const places = countSmaller(scores);
  const equal = new Uint32Array(size);
  const order = new Uint32Array(size);
  for (let i = 0; i < size; i++) order[places[i] + equal[places[i]]++] = i;
  let lower = 0;
  const overall = sizes.map((count): number => {
    lower += count;
    return lower - count - (size - lower);
  });
  // Fenwick's tree counts the items passed so far, and those below a grade, in logarithmic time.
  const tree = new Uint32Array(sizes.length + 1);
  const add = (grade: number): void => {
    for (let node = grade + 1; node < tree.length; node += node & -node) tree[node]++;
  };
  const below = (grade: number): number => {
    let count = 0;
    for (let node = grade; node > 0; node -= node & -node) count += tree[node];
    return count;
  };
  const balance = (i: number, passed: number): number => below(grades[i]) - (passed - below(grades[i] + 1));
  const net = new Int32Array(size);
  for (let start = 0; start < size; start += equal[start]) {
    const end = start + equal[start];
    for (let k = start; k < end; k++) net[order[k]] = balance(order[k], start);
    for (let k = start; k < end; k++) add(grades[order[k]]);
    for (let k = start; k < end; k++) net[order[k]] -= overall[grades[order[k]]] - balance(order[k], end);
  }
  return net;
}

/**
 * The AUC for any number of grades (0, 1, 2, …): the chance that, of two items with different grades, the
 * higher one has the higher score. Its variance is DeLong's, summed by request (numbered from 0) as
 * Obuchowski does. `trials` is the number of items outside the commonest grade; with none, the value is NaN.
 */
export function aucByRequest(
  scores: ArrayLike<number>,
  grades: ArrayLike<number>,
  requestOf: ArrayLike<number>,
): Share {
  const size = scores.length;
  const sizes: number[] = [];
  let lastRequest = 0;
  for (let i = 0; i < size; i++) {
    while (sizes.length <= grades[i]) sizes.push(0);
    sizes[grades[i]]++;
    lastRequest = Math.max(lastRequest, requestOf[i]);
  }
  const net = netConcordant(scores, grades, sizes);
  const comparable = sumBy(sizes, (count) => count * (size - count));
  const somersD = sum(net) / comparable;
  const influence = new Float64Array(lastRequest + 1);
  const present = new Uint8Array(lastRequest + 1);
  for (let i = 0; i < size; i++) {
    influence[requestOf[i]] += (net[i] - somersD * (size - sizes[grades[i]])) / comparable;
    present[requestOf[i]] = 1;
  }
  const requests = sum(present);
  const squares = sumBy(influence, (part) => part * part);
  return {
    value: (somersD + 1) / 2,
    variance: (squares * requests) / Math.max(requests - 1, 1),
    requests,
    trials: size - sizes.reduce((most, count) => Math.max(most, count), 0),
  };
}
