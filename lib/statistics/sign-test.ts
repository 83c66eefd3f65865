function logFactorial(n: number): number {
  let total = 0;
  for (let i = 2; i <= n; i++) total += Math.log(i);
  return total;
}

/**
 * A sequential sign test: whether `more` outnumbers `fewer` beyond what a fair coin explains. However often it is
 * asked as the counts grow, a fair coin ever passes with a chance of at most `level`.
 */
export function clearlyOutnumbers(more: number, fewer: number, level: number): boolean {
  const tosses = more + fewer;
  // The Bayes factor of a uniformly drawn bias against none. It is a martingale, so Ville's inequality bounds
  // the chance that it ever gets large, and half of that chance lies on each side.
  const logFactor = tosses * Math.LN2 + logFactorial(more) + logFactorial(fewer) - logFactorial(tosses + 1);
  return more > fewer && logFactor >= -Math.log(2 * level);
}
