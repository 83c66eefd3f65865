import type { Config } from '../../schemas/config/index.ts';
import type { Evidence, Pair, Vote } from '../../schemas/evidence.ts';
import { UNKNOWN } from '../../schemas/names.ts';
import type { Estimate, SystemStanding } from '../../schemas/summary/findings.ts';
import { sumBy } from '../statistics/aggregates.ts';
import { BradleyTerry } from '../statistics/bradley-terry.ts';
import { byRequest, groupBy } from '../statistics/by-request.ts';
import { tally } from '../statistics/counts.ts';
import { isMatch, systemsOf } from './anchor.ts';
import { MIN_REQUESTS } from './enough.ts';
import { formLeagues, type League, type Meeting, playersOf } from './league.ts';
import { pickOfChoice } from './picks.ts';

interface VotedMeeting extends Meeting {
  request: string;
}

/** The votes of one request on one pair of systems share a weight of 1. */
function votedMeetings(votes: readonly Vote[], edgeOf: (pair: Pair) => number): VotedMeeting[] {
  const meetings = votes.filter(isMatch).map((vote): VotedMeeting => {
    const [a, b] = systemsOf(vote);
    return { a, b, outcome: pickOfChoice(vote.choice), weight: 1, edge: edgeOf(vote), request: vote.request };
  });
  for (const ofRequest of byRequest(meetings)) {
    if (ofRequest.length === 1) continue;
    for (const alike of groupBy(ofRequest, ({ a, b }) => (a < b ? `${a}\0${b}` : `${b}\0${a}`)).values()) {
      for (const meeting of alike) meeting.weight = 1 / alike.length;
    }
  }
  return meetings;
}

function predictedMeetings({ systems }: Evidence): Meeting[] {
  return [...systems].flatMap(([a, { pairs, predictedWins }]) =>
    [...pairs].flatMap(([b, weight]): Meeting[] => {
      // Both systems tally the same pairs.
      if (b <= a) return [];
      return [{ a, b, outcome: (predictedWins.get(b) ?? 0) / weight, weight, edge: 0 }];
    }),
  );
}

type VotedStanding = Omit<SystemStanding, 'predictedWinRate' | 'pairs'>;

function votedStandings(league: League<VotedMeeting>): [string, VotedStanding][] {
  const requests = byRequest(league.meetings);
  const [raw, controlled] = [false, true].map((control): Estimate[] => {
    const matches = requests.map((meetings) => meetings.map((meeting) => league.match(meeting, control)));
    return new BradleyTerry(league.players.length, matches.flat()).winRates(matches);
  });
  const votes = tally(league.meetings, playersOf);
  const seen = tally(requests, (meetings) => tally(meetings, playersOf).keys());
  const [against] = league.players;
  return league.players.map((system, place) => {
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

/** The anchor's league comes first, then the others by size; within a league, the best system first. */
export function leaderboard(
  votes: readonly Vote[],
  evidence: Evidence,
  edgeOf: (pair: Pair) => number,
  config: Config,
): Map<string, SystemStanding> {
  const voted = formLeagues(votedMeetings(votes, edgeOf), config.anchor);
  const standings = new Map(voted.flatMap(votedStandings));
  const references = [config.anchor, ...voted.map(({ players }) => players[0])];
  const predicted = new Map<string, { rate: number; pairs: number }>();
  for (const league of formLeagues(predictedMeetings(evidence), config.anchor)) {
    const shared = references.find((system) => league.players.includes(system)) ?? league.players[0];
    for (const system of league.players) {
      const standing = standings.get(system) ?? unvoted(shared);
      standings.set(system, standing);
      const pairs = sumBy(league.meetings, ({ a, b, weight }) => (a === system || b === system ? weight : 0));
      predicted.set(system, { rate: league.chance(system, standing.against), pairs });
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
  const leagueOf = ({ against }: SystemStanding): number =>
    references.includes(against) ? references.indexOf(against) : references.length;
  const merit = (standing: SystemStanding): number =>
    standing.winRate ?? (standing.predictedWinRate ?? 0) - 1;
  return new Map(
    rows.sort(([p, x], [q, y]) => leagueOf(x) - leagueOf(y) || merit(y) - merit(x) || (p < q ? -1 : 1)),
  );
}
