import { finePercent, percent } from '../../../app/report/format.ts';
import { normal, type Random, seededRandom } from '../../../lib/statistics/random.ts';
import { times } from '../../support/evidence.ts';
import { everDecides, type Release, repeatRelease, simulateRelease } from '../../support/release.ts';

const HISTORIES = 2000;
const DAYS = 20;
const VOTES_A_DAY = 30;

const NO_JUDGE = { coverage: 0 };
const CASES: [name: string, release: (random: Random) => Partial<Release>, once?: boolean][] = [
  ['votes alone', () => NO_JUDGE],
  [
    'five raters, who prefer the candidate 30, 40, 50, 60 and 70% of the time',
    () => ({ ...NO_JUDGE, tastes: [-0.2, -0.1, 0, 0.1, 0.2] }),
  ],
  [
    'five raters, drawn anew for each history from 50% ± 10 points',
    (random) => ({ ...NO_JUDGE, tastes: times(5, () => 0.1 * normal(random)) }),
  ],
  [
    'an 85% judge, and votes on half of the pairs',
    () => ({ pairs: 2 * DAYS * VOTES_A_DAY, votedShare: 0.5 }),
  ],
  ['votes alone, with --once misused', () => NO_JUDGE, true],
];

export function looks(): boolean {
  console.log(
    `\nSimulated: equal systems, ${DAYS} daily looks, ${VOTES_A_DAY} votes a day, ${HISTORIES} histories each`,
  );
  const met = CASES.map(([name, release, once], seed) => {
    const random = seededRandom(seed);
    const votes = DAYS * VOTES_A_DAY;
    const decided = times(HISTORIES, () => {
      const pairs = simulateRelease(random, { pairs: votes, votes, truth: 0.5, ...release(random) });
      return everDecides(pairs, DAYS, once);
    });
    const wrong = decided.filter(Boolean).length / HISTORIES;
    console.log(`${finePercent(wrong).padStart(6)} get a verdict: ${name}`);
    return once || wrong <= 0.05;
  });
  return met.every(Boolean);
}

const RUNS = 200;
const PAIRS_PER_VOTE = 5;

/** The votes at which one look decides four times in five, by stochastic approximation (Robbins and Monro). */
function votesNeeded(given: Partial<Release>, pairsPerVote: number, once: boolean): string {
  const settled = (votes: number, runs: number, seed: number): number =>
    repeatRelease(runs, seed, { ...given, votes, pairs: votes * pairsPerVote }, { once }).settled;
  let votes = 500;
  for (let step = 1; step <= RUNS / 5; step++)
    votes = Math.round(votes * Math.exp((2 * (0.8 - settled(votes, 10, step))) / (step + 1)));
  votes = Number(votes.toPrecision(2));
  return `${votes} (${percent(settled(votes, RUNS, 0))})`;
}

export function votes(): void {
  console.log(
    `\nSimulated: the votes that decide four times in five, and the share of ${RUNS} fresh runs that they decided`,
  );
  for (const truth of [0.55, 0.6]) {
    for (const [name, given, pairsPerVote] of [
      ['votes alone', NO_JUDGE, 1],
      [`an 85% judge on ${PAIRS_PER_VOTE} pairs per vote`, {}, PAIRS_PER_VOTE],
      ['five like raters', { ...NO_JUDGE, tastes: [0, 0, 0, 0, 0] }, 1],
    ] satisfies [string, Partial<Release>, number][]) {
      const [always, once] = [false, true].map((once) =>
        votesNeeded({ ...given, truth }, pairsPerVote, once),
      );
      console.log(`${percent(truth)}, ${name}: ${always}; with --once ${once}`);
    }
  }
}
