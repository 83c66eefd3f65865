import type { Config } from '../../schemas/config/index.ts';
import type { Evidence, Opinion, Pair, Vote } from '../../schemas/evidence.ts';
import { parseScoreName } from '../../schemas/names.ts';
import type { Estimate, JudgeFindings, Lean, VersionComparison } from '../../schemas/summary/findings.ts';
import { isLowerBetter, MetricSpace } from '../metrics/metric-space.ts';
import { groupBy, sumBy } from '../statistics/aggregates.ts';
import { meansByRequest } from '../statistics/by-request.ts';
import { toShare, toSigned } from '../statistics/interval.ts';
import { pickOfChoice, pickOfSpread, towards } from './picks.ts';
import { Predictors } from './predictors.ts';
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

/** Compares the user's scores and pairwise judges with people, on the same votes. */
export class Judges {
  readonly #judges: readonly Judge[];
  readonly #votes: readonly Vote[];
  /** For each request, its indices in `#votes`. */
  readonly #requests: readonly number[][];
  readonly #people: Float32Array;
  readonly #config: Config;

  constructor(votes: readonly Vote[], scores: readonly string[], predictors: Predictors, config: Config) {
    const start = predictors.space.names.length - scores.length;
    const own = new Predictors(
      new MetricSpace([], scores, config.lowerIsBetter),
      predictors.judges,
      new Map(),
    );
    const judges = [...scores, ...predictors.judges].map((name, j): Judge => {
      const kind = j < scores.length ? 'score' : 'verdict';
      return { name, key: predictors.names[start + j], kind, picks: new Float32Array(votes.length) };
    });
    const picks = new Float64Array(own.names.length);
    for (const [v, vote] of judges.length > 0 ? votes.entries() : []) {
      own.picks(vote, picks);
      for (let j = 0; j < judges.length; j++) judges[j].picks[v] = picks[j];
    }
    this.#judges = judges;
    this.#votes = votes;
    this.#requests = [...groupBy(votes.keys(), (v) => votes[v].request).values()];
    this.#people = new Float32Array(votes.map(({ choice }) => pickOfChoice(choice)));
    this.#config = config;
  }

  findings(
    evidence: Evidence,
    thumbs: readonly Opinion[],
    lengthAdvantageOf: (pair: Pair) => number,
  ): Record<string, JudgeFindings> {
    const longerSide = new Float32Array(this.#votes.map((vote) => pickOfSpread(lengthAdvantageOf(vote))));
    const tallies = [...evidence.systems.values()];
    const texts = sumBy(tallies, (tally) => tally.texts);
    const share = (part: number, whole: number): number | null =>
      whole > 0 ? Math.min(1, part / whole) : null;
    const entries = this.#judges.map((judge): [string, JudgeFindings] => {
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
      const lowerIsBetter = isScore && isLowerBetter(name, this.#config.lowerIsBetter);
      const longer = this.#bias(picks, this.#people, longerSide);
      return [key, { kind, lowerIsBetter, coverage, longer, first: this.#positionBias(judge) }];
    });
    return Object.fromEntries(entries);
  }

  versions(): VersionComparison[] {
    const byBaseName = groupBy(this.#judges, ({ kind, name }) => `${kind} ${parseScoreName(name).base}`);
    return [...byBaseName.values()].flatMap((versions) =>
      versions
        .sort(compareVersions)
        .slice(1)
        .map((newer, i): VersionComparison => {
          const { votes, shares } = this.#contrast(newer.picks, versions[i].picks, this.#people);
          const agreement = shares && { older: shares.y, newer: shares.x, gain: shares.difference };
          return { older: versions[i].key, newer: newer.key, votes, agreement };
        }),
    );
  }

  /** The bias towards the text shown first. A pairwise judge had its own order; a score takes the rater's. */
  #positionBias({ name, kind, picks }: Judge): Lean | null {
    const asShown = this.#people.map((pick, v) => towards(pick, Number(!this.#votes[v].swapped)));
    const asJudged = picks.map((pick, v) => {
      const { swapped, swappedVerdicts } = this.#votes[v];
      return towards(pick, Number(!(kind === 'score' ? swapped : swappedVerdicts?.has(name))));
    });
    const firstSide = picks.map((_, v) => (this.#votes[v].fromRatings ? Number.NaN : 1));
    return this.#bias(asJudged, asShown, firstSide);
  }

  #bias(judge: Float32Array, people: Float32Array, direction: Float32Array): Lean | null {
    const { votes, shares } = this.#contrast(judge, people, direction);
    return shares && { votes, judge: shares.x, people: shares.y, excess: shares.difference };
  }

  /** How often x and y each pick the side that `direction` does, on the votes where all three have a pick. */
  #contrast(x: Float32Array, y: Float32Array, direction: Float32Array): Contrast {
    const [ofX, ofY, difference] = meansByRequest(this.#requests, 3, (v, into): void => {
      const side = Number.isNaN(x[v] + y[v]) ? Number.NaN : direction[v];
      into[0] = towards(x[v], side);
      into[1] = towards(y[v], side);
      into[2] = toShare(into[0] - into[1]);
    });
    const shares = hasEnoughData(difference, this.#config)
      ? { x: ofX.estimate(), y: ofY.estimate(), difference: toSigned(difference.estimate()) }
      : null;
    return { votes: difference.count, shares };
  }
}

/** `@10` follows `@9`, and a name with no version comes before all. */
function compareVersions(x: Judge, y: Judge): number {
  return parseScoreName(x.name).version.localeCompare(parseScoreName(y.name).version, 'en', {
    numeric: true,
  });
}
