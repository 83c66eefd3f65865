import { describe, expect, test } from 'vitest';
import { segmentsOf, segmentVotes } from '../../../lib/evaluation/segments.ts';
import { parseConfig } from '../../../schemas/config/parse.ts';
import { readLines } from '../../support/cli.ts';
import { times, vote } from '../../support/evidence.ts';
import { dataSet, lacksData } from '../../support/needs.ts';

const sizes = ({ segments }) =>
  Object.fromEntries([...segments].map(([name, votes]) => [name, votes.length]));
const ofQuality = (i, quality) => vote(i, { a: { quality }, b: { quality } });
const stored = ({ state }) => JSON.parse(JSON.stringify(state));

describe('by score', () => {
  const config = parseConfig({ segmentRequests: 90 });

  test('the thirds move, unseen by monitors, until there are enough requests', () => {
    const votes = times(60, (i) => ofQuality(i, i / 60));
    const early = segmentVotes({ votes }, config, null);
    expect(sizes(early)).toEqual({ all: 60, low: 20, mid: 20, high: 20 });
    expect(segmentsOf(votes[0], config, stored(early))).toEqual(['all']);
  });

  test('then they stay, until the profile changes', () => {
    const votes = times(90, (i) => ofQuality(i, i / 90));
    const state = stored(segmentVotes({ votes }, config, null));
    const later = [...votes, ...times(210, (i) => ofQuality(90 + i, 1 + i))];
    expect(sizes(segmentVotes({ votes: later }, config, state))).toEqual({
      all: 300,
      low: 30,
      mid: 30,
      high: 240,
    });
    expect(segmentsOf(votes[45], config, state)).toEqual(['all', 'mid']);
    const fast = { ...config, profile: 'fast' } as const;
    expect(segmentsOf(votes[45], fast, state)).toEqual(['all']);
    expect(sizes(segmentVotes({ votes: later }, fast, state)).high).toBe(100);
  });

  test('each segment keeps its own latest votes: by time, then by arrival', () => {
    const votes = times(30, (i) => ({ ...ofQuality(i, Math.floor(i / 10)), time: i === 3 ? 1 : 0 }));
    const { segments } = segmentVotes({ votes }, parseConfig({ retrain: { window: 3 } }), null);
    expect(segments.get('all').map(({ id }) => id)).toEqual(['v3', 'v28', 'v29']);
    expect(segments.get('mid').map(({ id }) => id)).toEqual(['v17', 'v18', 'v19']);
  });
});

describe('by tag', () => {
  const config = parseConfig({ segmentTags: ['site'], segmentValues: 2 });
  const tagged = (counts) =>
    Object.entries(counts)
      .flatMap(([site, count]) => Array(count).fill(site))
      .map((site, i) => vote(i, { tags: { site, user: `u${i}` } }));

  test('the commonest values get a segment and keep it; the rest share one', () => {
    const first = segmentVotes({ votes: tagged({ rare: 3, news: 50, blog: 40, odd: 2 }) }, config, null);
    expect(sizes(first)).toMatchObject({ 'site=news': 50, 'site=blog': 40, 'site=other': 5 });
    const votes = tagged({ odd: 500, news: 1 });
    expect(sizes(segmentVotes({ votes }, config, stored(first)))).toMatchObject({
      'site=other': 500,
      'site=news': 1,
    });
    expect(segmentsOf(votes[0], config, stored(first))).toEqual(['all', 'site=other']);
  });

  test('a value with a few early votes is shown, but holds no place', () => {
    const first = segmentVotes({ votes: tagged({ x: 1, y: 1 }) }, config, null);
    expect(sizes(first)).toMatchObject({ 'site=x': 1, 'site=y': 1 });
    const second = segmentVotes({ votes: tagged({ x: 1, y: 1, news: 50, blog: 40 }) }, config, stored(first));
    expect(sizes(second)).toMatchObject({ 'site=news': 50, 'site=blog': 40, 'site=other': 2 });
  });

  test('a tag that leaves the config takes its segments with it', () => {
    const votes = tagged({ news: 50 });
    const state = stored(segmentVotes({ votes }, config, null));
    expect([...segmentVotes({ votes }, parseConfig(), state).segments.keys()]).toEqual([
      'all',
      'low',
      'mid',
      'high',
    ]);
    expect(segmentsOf(votes[0], parseConfig(), state)).toEqual(['all']);
  });
});

describe('by system', () => {
  const config = parseConfig({ segments: 'system' });

  test('only pairs within one tier count', () => {
    const against = (system, wins) =>
      times(10, (i) => ({ a: { system: 'ref' }, b: { system }, choice: i < wins ? 'b' : 'a' }));
    const among = (x, y, count) => times(count, () => ({ a: { system: x }, b: { system: y } }));
    const fields = [
      ...[against('weak', 1), against('fair', 5), against('good', 6), against('best', 9)],
      ...[among('good', 'best', 7), among('weak', 'weak', 3), among('weak', 'fair', 9), among('x', 'y', 9)],
    ];
    const votes = fields.flat().map((given, i) => vote(i, given));
    expect(sizes(segmentVotes({ votes }, config, null))).toEqual({ all: 68, low: 3, mid: 0, high: 7 });
  });

  test('without the anchor, the systems split into thirds', () => {
    const ranked = ['f', 'e', 'd', 'c', 'b', 'a'];
    const fields = ranked.flatMap((x, i) =>
      ranked.slice(0, i).map((y) => ({ a: { system: x }, b: { system: y } })),
    );
    const { segments } = segmentVotes({ votes: fields.map((given, i) => vote(i, given)) }, config, null);
    const members = (tier) => segments.get(tier).map(({ a, b }) => a.system + b.system);
    expect(['low', 'mid', 'high'].map(members)).toEqual([['ef'], ['cd'], ['ab']]);
  });

  test.skipIf(lacksData('openai.jsonl')).each([
    ['openai.jsonl', 112],
    ['openai-no-source.jsonl', 3320],
  ])("the thesis's tiers keep few pairs of %s", (file, kept) => {
    const votes = readLines(dataSet(file)).map(({ a, b, choice }, i) =>
      vote(i, { a: { system: a.system }, b: { system: b.system }, choice }),
    );
    const { low, mid, high } = sizes(segmentVotes({ votes }, config, null));
    expect(low + mid + high).toBe(kept);
  });
});
