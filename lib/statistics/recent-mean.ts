const BLOCK = 1000;

/** Two blocks of values, of which the newer fills and then replaces the older: the latest 1,000 to 2,000 in all. */
export type RecentMean = [count: number, sum: number, olderCount: number, olderSum: number];

export function noValues(): RecentMean {
  return [0, 0, 0, 0];
}

/** `replaced` is an earlier value that this one corrects. NaN stands for no value. */
export function addValue(mean: RecentMean, value: number, replaced = Number.NaN): void {
  if (!Number.isNaN(replaced) && mean[0] + mean[2] > 0) {
    mean[0] -= 1;
    mean[1] -= replaced;
  }
  if (Number.isNaN(value)) return;
  if (mean[0] === BLOCK) mean.splice(0, 4, 0, 0, mean[0], mean[1]);
  mean[0] += 1;
  mean[1] += value;
}

export function readMean([count, sum, olderCount, olderSum]: RecentMean): { value: number; count: number } {
  return { value: (sum + olderSum) / (count + olderCount), count: count + olderCount };
}
