import type { Config } from '../../schemas/config/index.ts';
import type { Evidence, Pair, Vote } from '../../schemas/evidence.ts';
import { UNKNOWN } from '../../schemas/names.ts';
import type { SystemStanding } from '../../schemas/summary/findings.ts';
import { countBy, groupBy, sumBy } from '../statistics/aggregates.ts';
import { fitBradleyTerry, type Match, playersOf } from '../statistics/bradley-terry.ts';
import { byRequest } from '../statistics/by-request.ts';
import { sigmoid } from '../statistics/logistic.ts';
import { type ConnectedComponent, findComponents } from './connected-components.ts';
import { comparesTwoSystems, pickOfChoice, systemsOf } from './picks.ts';
import { MIN_REQUESTS } from './sample-size.ts';

interface VotedMatch extends Match {
  request: string;
}

/** The votes of one request on one pair of systems share a weight of 1. */
function votedMatches(votes: readonly Vote[], lengthAdvantageOf: (pair: Pair) => number): VotedMatch[] {
  const matches = votes.filter(comparesTwoSystems).map((vote): VotedMatch => {
    const [a, b] = systemsOf(vote);
    const [outcome, covariate] = [pickOfChoice(vote.choice), lengthAdvantageOf(vote)];
    return { a, b, outcome, weight: 1, covariate, request: vote.request };
  });
  for (const ofRequest of byRequest(matches)) {
    if (ofRequest.length === 1) continue;
    for (const alike of groupBy(ofRequest, ({ a, b }) => (a < b ? `${a}\0${b}` : `${b}\0${a}`)).values()) {
      for (const match of alike) match.weight = 1 / alike.length;
    }
  }
  return matches;
}

function predictedMatches({ systems }: Evidence): Match[] {
  return [...systems].flatMap(([a, { pairs, predictedWins }]) =>
    [...pairs].flatMap(([b, weight]): Match[] => {
      // Both systems record the same pairs, so take them from one.
      if (b <= a) return [];
      return [{ a, b, outcome: (predictedWins.get(b) ?? 0) / weight, weight, covariate: 0 }];
    }),
  );
}

type VotedStanding = Omit<SystemStanding, 'predictedWinRate' | 'pairs'>;

function votedStandings(component: ConnectedComponent<VotedMatch>): [string, VotedStanding][] {
  const requests = byRequest(component.matches);
  const uncontrolled = requests.map((matches) => matches.map((match) => ({ ...match, covariate: 0 })));
  const raw = fitBradleyTerry(component.players, uncontrolled).winRates();
  const controlled = fitBradleyTerry(component.players, requests).winRates();
  const votes = countBy(component.matches, playersOf);
  const seen = countBy(requests, (matches) => countBy(matches, playersOf).keys());
  const [against] = component.players;
  return component.players.map((system, place) => {
    const enough = [system, against].every((player) => (seen.get(player) as number) >= MIN_REQUESTS);
    const standing = { ...unvoted(against), votes: votes.get(system) as number };
    if (!enough) return [system, standing];
    const { value, low, high } = raw[place];
    return [system, { ...standing, winRate: value, low, high, lengthControlled: controlled[place] }];
  });
}

function unvoted(against: string): VotedStanding {
  return { against, winRate: null, low: null, high: null, lengthControlled: null, votes: 0 };
}

/** The anchor's component comes first, then the others by size; within each, the best system first. */
export function leaderboard(
  votes: readonly Vote[],
  evidence: Evidence,
  lengthAdvantageOf: (pair: Pair) => number,
  config: Config,
): Map<string, SystemStanding> {
  const voted = findComponents(votedMatches(votes, lengthAdvantageOf), config.anchor);
  const standings = new Map(voted.flatMap(votedStandings));
  const references = [config.anchor, ...voted.map(({ players }) => players[0])];
  const predicted = new Map<string, { rate: number; pairs: number }>();
  for (const component of findComponents(predictedMatches(evidence), config.anchor)) {
    const shared = references.find((system) => component.players.includes(system)) ?? component.players[0];
    const { strength } = fitBradleyTerry(component.players, [component.matches]);
    for (const system of component.players) {
      const standing = standings.get(system) ?? unvoted(shared);
      standings.set(system, standing);
      const own = component.matches.filter(({ a, b }) => a === system || b === system);
      const pairs = sumBy(own, ({ weight }) => weight);
      predicted.set(system, { rate: sigmoid(strength(system) - strength(standing.against)), pairs });
    }
    references.push(shared);
  }
  for (const system of evidence.systems.keys()) {
    if (system !== UNKNOWN && !standings.has(system)) standings.set(system, unvoted(system));
  }
  const rows = [...standings].map(([system, standing]): [string, SystemStanding] => {
    const { rate, pairs } = predicted.get(system) ?? { rate: Number.NaN, pairs: 0 };
    return [system, { ...standing, predictedWinRate: Number.isNaN(rate) ? null : rate, pairs }];
  });
  const rank = ({ against }: SystemStanding): number =>
    references.includes(against) ? references.indexOf(against) : references.length;
  const sortKey = (standing: SystemStanding): number =>
    standing.winRate ?? (standing.predictedWinRate ?? 0) - 1;
  rows.sort(([p, x], [q, y]) => rank(x) - rank(y) || sortKey(y) - sortKey(x) || (p < q ? -1 : 1));
  return new Map(rows);
}
