import type { Config } from '../../schemas/config/index.ts';
import type { Evidence, Pair, Vote } from '../../schemas/evidence.ts';
import { parseScoreName } from '../../schemas/names.ts';
import type {
  Estimate,
  Findings,
  JudgeFindings,
  Lean,
  VersionComparison,
} from '../../schemas/summary/findings.ts';
import { isLowerBetter } from '../metrics/metric-space.ts';
import { groupBy, sumBy } from '../statistics/aggregates.ts';
import { meansByRequest } from '../statistics/by-request.ts';
import { toShare, toSigned } from '../statistics/interval.ts';
import { pickOfChoice, pickOfSpread, towards } from './picks.ts';
import type { Predictors } from './predictors.ts';
import { hasEnoughData } from './sample-size.ts';

interface Judge {
  /** As the user wrote it, and as the findings key it. */
  name: string;
  key: string;
  kind: JudgeFindings['kind'];
  /** Its pick in each vote. */
  picks: Float32Array;
}

interface Contrast {
  votes: number;
  shares: { x: Estimate; y: Estimate; difference: Estimate } | null;
}

/** The user's scores and then the pairwise judges. They are the last predictors before our scorer. */
function judgesOf(votes: readonly Vote[], scores: readonly string[], predictors: Predictors): Judge[] {
  const names = [...scores, ...predictors.judges];
  const start = predictors.names.length - 1 - names.length;
  const judges = names.map((name, j): Judge => {
    const kind = j < scores.length ? 'score' : 'verdict';
    return { name, key: predictors.names[start + j], kind, picks: new Float32Array(votes.length) };
  });
  const picks = new Float64Array(predictors.names.length);
  for (const [v, vote] of judges.length > 0 ? votes.entries() : []) {
    predictors.picks(vote, picks);
    for (let j = 0; j < judges.length; j++) judges[j].picks[v] = picks[start + j];
  }
  return judges;
}

/** `@10` follows `@9`, and a name with no version comes before all. */
const BY_NUMBER = new Intl.Collator('en', { numeric: true });

const share = (part: number, whole: number): number | null => (whole > 0 ? Math.min(1, part / whole) : null);

/** Compares the user's scores and pairwise judges with people, on the same votes. */
export function judgeFindings(
  votes: readonly Vote[],
  evidence: Evidence,
  predictors: Predictors,
  lengthAdvantageOf: (pair: Pair) => number,
  config: Config,
): Pick<Findings, 'judges' | 'judgeVersions'> {
  const judges = judgesOf(votes, evidence.scores, predictors);
  const requests = [...groupBy(votes.keys(), (v) => votes[v].request).values()];
  const people = new Float32Array(votes.map(({ choice }) => pickOfChoice(choice)));
  const thumbs = evidence.opinions.filter(({ thumb }) => thumb !== null);

  /** The bias towards the text shown first. A pairwise judge had its own order; a score takes the rater's. */
  function positionBias({ name, kind, picks }: Judge): Lean | null {
    const asShown = people.map((pick, v) => towards(pick, Number(!votes[v].swapped)));
    const asJudged = picks.map((pick, v) => {
      const { swapped, swappedVerdicts } = votes[v];
      return towards(pick, Number(!(kind === 'score' ? swapped : swappedVerdicts?.has(name))));
    });
    const firstSide = picks.map((_, v) => (votes[v].fromRatings ? Number.NaN : 1));
    return bias(asJudged, asShown, firstSide);
  }

  function bias(judge: Float32Array, people: Float32Array, direction: Float32Array): Lean | null {
    // Ties would pull the share of whoever has more of them towards a half, which would pass for a bias.
    const decided = direction.map((side, v) => (judge[v] === 0.5 || people[v] === 0.5 ? Number.NaN : side));
    const { votes, shares } = contrast(judge, people, decided);
    return shares && { votes, judge: shares.x, people: shares.y, excess: shares.difference };
  }

  /** How often x and y each pick the side that `direction` does, on the votes where all three have a pick. */
  function contrast(x: Float32Array, y: Float32Array, direction: Float32Array): Contrast {
    const [ofX, ofY, difference] = meansByRequest(requests, 3, (v, into): void => {
      const side = Number.isNaN(x[v] + y[v]) ? Number.NaN : direction[v];
      into[0] = towards(x[v], side);
      into[1] = towards(y[v], side);
      into[2] = toShare(into[0] - into[1]);
    });
    const shares = hasEnoughData(difference, config)
      ? { x: ofX.estimate(), y: ofY.estimate(), difference: toSigned(difference.estimate()) }
      : null;
    return { votes: difference.count, shares };
  }

  const longerSide = new Float32Array(votes.map((vote) => pickOfSpread(lengthAdvantageOf(vote))));
  const tallies = [...evidence.systems.values()];
  const texts = sumBy(tallies, (tally) => tally.texts);
  const entries = judges.map((judge): [string, JudgeFindings] => {
    const { name, key, kind, picks } = judge;
    const isScore = kind === 'score';
    const scored = sumBy(tallies, ({ means }) => means.get(name)?.count ?? 0);
    const coverage = {
      texts: isScore ? share(scored, texts) : null,
      votes: share(picks.filter((pick) => !Number.isNaN(pick)).length, picks.length),
      thumbs: isScore
        ? share(thumbs.filter(({ text }) => text.scores.has(name)).length, thumbs.length)
        : null,
    };
    const lowerIsBetter = isScore && isLowerBetter(name, config.lowerIsBetter);
    const longer = bias(picks, people, longerSide);
    return [key, { kind, lowerIsBetter, coverage, longer, first: positionBias(judge) }];
  });

  const byBaseName = groupBy(judges, ({ kind, name }) => `${kind} ${parseScoreName(name).base}`);
  const judgeVersions = [...byBaseName.values()].flatMap((versions) =>
    versions
      .sort((x, y) => BY_NUMBER.compare(parseScoreName(x.name).version, parseScoreName(y.name).version))
      .slice(1)
      .map((newer, i): VersionComparison => {
        const { votes, shares } = contrast(newer.picks, versions[i].picks, people);
        const agreement = shares && { older: shares.y, newer: shares.x, gain: shares.difference };
        return { older: versions[i].key, newer: newer.key, votes, agreement };
      }),
  );
  return { judges: Object.fromEntries(entries), judgeVersions };
}
