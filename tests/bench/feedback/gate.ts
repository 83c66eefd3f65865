import { finePercent, percent, points } from '../../../app/report/format.ts';
import { type Release, repeatRelease } from '../../support/release.ts';

const RUNS = 1000;

const CASES: Record<string, Partial<Release>> = {
  'a judge that agrees 85% of the time': {},
  'the same, but 40% of the time it picks the candidate blindly': { bias: 0.4 },
  'a judge that is a coin': { accuracy: 0.5 },
  'a biased judge on 30% of the pairs, and a useful scorer': { bias: 0.4, coverage: 0.3, skill: 1 },
  'votes only where the judge ran': { coverage: 0.3, voted: 'judged' },
  'votes thrice as likely where the judge picks the candidate': { voted: 'favoured' },
  'four like votes on each of 100 requests': { votes: 400, votesPerPair: 4 },
  '50 votes': { votes: 50 },
};

export function coverage(): boolean {
  console.log(
    `\nSimulated: compare --once on 600 pairs with 150 votes and a true win rate of 56%, ${RUNS} runs each`,
  );
  const results = Object.entries(CASES).map(([name, given], seed) => ({
    name,
    ...repeatRelease(RUNS, seed, { pairs: 600, votes: 150, ...given }),
  }));
  const row = ({ coverage, bias, alone }) => ({
    covers: finePercent(coverage),
    'bias, points': points(bias),
    'votes alone cover': finePercent(alone.coverage),
  });
  console.table(Object.fromEntries(results.map((result) => [result.name, row(result)])));
  return results.every((result) => result.coverage >= 0.93 && result.coverage <= 0.97);
}

export function saving(): boolean {
  console.log(
    '\nSimulated: the votes that compare --once needs, on 5,000 pairs, for the width of a plain count of 500',
  );
  const shares = [0.85, 0.75, 0.65, 0.5].map((accuracy) => {
    const run = (votes: number) => repeatRelease(30, 1, { pairs: 5000, votes, accuracy });
    const full = run(500);
    // Width goes nearly as one over the root of the votes, so a guess and one correction find the match.
    const guess = Math.round(500 * (full.width / full.alone.width) ** 2);
    const votes = Math.round(guess * (run(guess).width / full.alone.width) ** 2);
    return { accuracy, votes };
  });
  console.table(
    shares.map(({ accuracy, votes }) => ({
      'judge agrees': percent(accuracy),
      votes,
      share: percent(votes / 500),
    })),
  );
  return shares[0].votes <= 0.6 * 500;
}
