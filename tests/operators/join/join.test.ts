import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { Table } from '../../../lib/state/table.ts';
import { JoinState } from '../../../operators/join/join-state.ts';
import { comparison, drive, output } from '../../support/driver.ts';
import { FEEDBACK_ON_ONE_ID } from './one-id.ts';

const at = (day, clock = '12:00') => `2026-12-${String(day).padStart(2, '0')}T${clock}:00Z`;

describe('each record counts once', () => {
  test('a redelivery counts for nothing, a copy is a duplicate, other content is a conflict', async () => {
    const run = await drive();
    const records = [
      comparison('c', { choice: 'a' }),
      comparison('c', { choice: 'a' }),
      comparison('c', { choice: 'b' }),
      '{',
    ];
    await run.send(records);
    await run.send(records, 0);
    expect(run.summary().records).toEqual({ read: 4, accepted: 1, duplicate: 1, rejected: 2 });
    expect(run.rejected[0]).toMatchObject({ line: 3, code: 'id-conflict' });
    expect(run.votes().map(({ choice }) => choice)).toEqual(['a']);
    expect(run.scored).toHaveLength(1);
  });

  test('identical rows without ids both count', async () => {
    const run = await drive();
    await run.send([comparison(undefined, { choice: 'a' }), comparison(undefined, { choice: 'a' })]);
    expect(run.summary().votes.joined).toBe(2);
  });
});

describe('votes', () => {
  test('the same vote at 23:59 and again at 00:01 is one vote', async () => {
    const run = await drive();
    const vote = { about: 'c', choice: 'a', rater: 'u' };
    await run.send([
      comparison('c', { time: at(1) }),
      { ...vote, time: at(1, '23:59') },
      { ...vote, time: at(2, '00:01') },
    ]);
    expect(run.summary().votes).toEqual({ joined: 1, waiting: 0, expired: 0 });
  });

  test("a rater's latest vote stands, whichever way round the outputs are named", async () => {
    const run = await drive();
    await run.send([
      output('x'),
      output('y'),
      { about: ['y', 'x'], choice: 'a', rater: 'u', time: at(3) },
      { about: ['x', 'y'], choice: 'a', rater: 'u', time: at(2) },
      { about: 'x|y', choice: 'tie', rater: 'v' },
    ]);
    expect(run.votes()).toMatchObject([
      { about: ['x', 'y'], choice: 'b', swapped: true },
      { about: ['x', 'y'], choice: 'tie' },
    ]);
  });

  test('votes without a rater never replace each other', async () => {
    const run = await drive();
    await run.send([
      comparison('c', { choice: 'a' }),
      { about: 'c', choice: 'b' },
      { about: 'c', choice: 'b' },
    ]);
    expect(run.summary().votes.joined).toBe(3);
  });

  test('two outputs that pair never met can be voted on, and get a prediction', async () => {
    const run = await drive();
    await run.send([output('x'), output('y', { request: 'other' }), { about: ['x', 'y'], choice: 'a' }]);
    expect(run.scored.map(({ kind }) => kind)).toEqual(['output', 'output']);
    expect(run.votes()[0].prediction).toBeGreaterThan(0);
  });

  test('feedback expires by its time, not by its place in the input', async () => {
    const run = await drive();
    await run.send([
      { about: 'never', choice: 'a', time: at(1) },
      comparison('c', { time: at(1) }),
      comparison('later', { time: at(28) }),
      { about: 'c', choice: 'a', time: at(7) },
      { about: 'c', choice: 'a', time: at(9) },
      { about: 'not yet', choice: 'a', time: at(27) },
    ]);
    expect(run.summary().votes).toEqual({ joined: 1, waiting: 1, expired: 2 });
  });

  test.each([
    [{ about: 'o', choice: 'a' }],
    [{ about: 'c', thumb: 'up' }],
    [{ about: 'c', scores: { judge: 1 } }],
    [{ about: ['c', 'o'], choice: 'a' }],
  ])('%j is rejected, though it came first', async (feedback) => {
    const run = await drive();
    await run.send([feedback, comparison('c'), output('o')]);
    expect(run.rejected).toMatchObject([{ line: 1, code: 'feedback-mismatch' }]);
    expect(run.summary().records).toEqual({ read: 3, accepted: 2, duplicate: 0, rejected: 1 });
  });
});

describe('ratings', () => {
  const rated = [
    output('x', { ratings: { fluency: 5, relevance: 1 } }),
    output('y', { ratings: { fluency: 2, relevance: 2 } }),
    output('z', { ratings: { fluency: 2, relevance: 4 } }),
  ];
  const choices = (run) =>
    Object.fromEntries(run.votes().map(({ about, choice }) => [about.join(''), choice]));

  test('different means make a vote, and equal ones none', async () => {
    const run = await drive();
    await run.send(rated);
    expect(choices(run)).toEqual({ xy: 'a', yz: 'b' });
  });

  test('an aspect can be chosen', async () => {
    const run = await drive({ rating: 'fluency' });
    await run.send(rated);
    expect(choices(run)).toEqual({ xy: 'a', xz: 'a' });
  });

  test('a second rater moves the mean, and can undo a vote', async () => {
    const run = await drive({ rating: 'relevance' });
    await run.send([...rated, { about: 'x', rater: 'u', ratings: { relevance: 3 } }]);
    expect(choices(run)).toEqual({ xz: 'b', yz: 'b' });
    expect(run.summary().votes.joined).toBe(2);
  });
});

test('late scores and verdicts reach a vote that has already joined', async () => {
  const run = await drive();
  const ids = Array.from({ length: 30 }, (_, i) => `c${i}`);
  await run.send(ids.map((id) => comparison(id, { request: id, choice: 'a' })));
  await run.send(
    ids.map((about) => ({
      about,
      a: { scores: { judge: 1 } },
      b: { scores: { judge: 0 } },
      verdicts: { arbiter: 'b' },
    })),
  );
  await run.finish();
  const { agreement } = run.summary().segments.all;
  expect([agreement.judge.value, agreement.arbiter.value]).toEqual([1, 0]);
});

test('systems past their limit fold into `other`, and a score past its limit costs no vote', async () => {
  const run = await drive({ limits: { systems: 2, scores: 2 } });
  await run.send(['a', 'b', 'c', 'd'].map((id) => output(id, { request: id })));
  await run.send(['e', 'f', 'g'].map((id) => output(id, { scores: { [id]: 1 }, thumb: 'up' })));
  expect(Object.keys(run.summary().traffic)).toEqual(['other', 'system-a', 'system-b']);
  await run.finish();
  expect([...new Set(run.summary().monitors.map(({ system }) => system))]).toEqual([
    'system-a',
    'system-b',
    'other',
  ]);
  const many = Object.fromEntries(Array.from({ length: 70 }, (_, i) => [`name${i}`, 1]));
  await run.send([
    comparison('late', {
      choice: 'a',
      a: { text: 'Fog.', scores: { e: 1, ...many } },
      verdicts: { new: 'a' },
    }),
  ]);
  expect(run.summary()).toMatchObject({
    records: { rejected: 0 },
    dropped: { 'too-many-scores': 72 },
    votes: { joined: 1 },
    opinions: { joined: 3 },
  });
  expect([...run.votes()[0].a.scores.keys(), ...run.votes()[0].verdicts.keys()]).toEqual(['e']);
  expect(run.logged.filter(({ code }) => code === 'too-many-scores')).toHaveLength(1);
});

describe('names that a bad producer has used up', () => {
  const judged = (id, system, score, more = {}) =>
    comparison(id, {
      request: id,
      choice: 'a',
      a: { text: 'Fog.', system, scores: { [score]: 1 } },
      b: { text: 'Sun.', system: 'old', scores: { [score]: 0 } },
      ...more,
    });
  const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

  test('give way to new ones, while those in use keep their place', async () => {
    const run = await drive({ limits: { systems: 20, scores: 8 } });
    await run.send(times(50, (i) => judged(`a${i}`, 'v1', 'judge')));
    await run.send(times(400, (i) => judged(`junk${i}`, `junk${i}`, `junk${i}`)));
    await run.send(times(400, (i) => judged(`b${i}`, 'v2', 'rubric')));
    await run.finish();
    const { traffic, metrics, segments, monitors, votes, systems } = run.summary();
    expect(votes.joined).toBe(850);
    expect(segments.all.agreement).toMatchObject({ judge: { votes: 50 }, rubric: { value: 1 } });
    expect(segments.all.agreement.rubric.votes).toBeGreaterThan(290);
    expect([traffic.v1.texts, traffic.v2.texts > 290]).toEqual([50, true]);
    expect(Object.values(traffic).reduce((sum, { texts }) => sum + texts, 0)).toBe(1700);
    for (const names of [
      Object.keys(traffic),
      Object.keys(systems),
      monitors.flatMap(({ system }) => system ?? []),
    ])
      expect(new Set(names).size).toBeLessThanOrEqual(21);
    for (const names of [
      Object.keys(metrics),
      monitors.map(({ metric }) => metric),
      Object.keys(traffic.other.means),
    ])
      expect(new Set(names.filter((name) => name.startsWith('junk'))).size).toBeLessThanOrEqual(6);
  });

  test('or, however much they were used, after their retention', async () => {
    const run = await drive({ limits: { systems: 2, scores: 1 } });
    await run.send(times(100, (i) => judged(`a${i}`, 'junk', 'junk', { time: at(1) })));
    await run.send(times(20, (i) => judged(`b${i}`, 'v2', 'judge', { time: at(20) })));
    expect(Object.keys(run.summary().traffic)).toEqual(['old', 'other', 'v2']);
    expect(run.summary().traffic.v2.means.judge.count).toBe(13);
  });
});

describe.each(Object.keys(FEEDBACK_ON_ONE_ID))('many lines about one id, with %s,', (kind) => {
  test('cause work in proportion to their number', async () => {
    const work = async (count) => {
      const run = await drive({ limits: { scores: 8 } });
      const reads = [vi.spyOn(Table.prototype, 'under'), vi.spyOn(Table.prototype, 'write')];
      await run.send(FEEDBACK_ON_ONE_ID[kind](count));
      const rows = reads[0].mock.results.reduce((sum, { value }) => sum + value.length, 0);
      const bytes = reads[1].mock.calls.reduce((sum, [, value]) => sum + (value?.length ?? 0), 0);
      for (const spy of reads) spy.mockRestore();
      return rows + bytes / 100;
    };
    expect(await work(1600)).toBeLessThan(5.5 * (await work(400)));
  });
});

test.each(['new score names', 'new judges'])('with %s, what one id holds stays bounded', async (kind) => {
  const run = await drive({ limits: { scores: 8 } });
  const put = vi.spyOn(JoinState.prototype, 'putLatest');
  await run.send(FEEDBACK_ON_ONE_ID[kind](400));
  const sizes = put.mock.calls.map(([, latest]) => latest.size);
  put.mockRestore();
  expect(Math.max(...sizes)).toBe(8);
});

test('however many scores follow its thumbs, each thumb ends with the last', async () => {
  const run = await drive();
  const thumbs = Array.from({ length: 600 }, () => ({ about: 'x', thumb: 'up' }));
  await run.send([output('x'), ...thumbs, ...thumbs.map((_, i) => ({ about: 'x', scores: { judge: i } }))]);
  await run.pipeline.broadcast({ type: 'flush' });
  const latest = new Map(run.opinions.map(({ id, text }) => [id, text.scores.get('judge')]));
  expect([latest.size, new Set(latest.values())]).toEqual([600, new Set([599])]);
});

test('any order and any batching give the same votes and counts', async () => {
  const ids = ['w', 'x', 'y', 'z'];
  const id = fc.constantFrom(...ids);
  const rater = fc.constantFrom('u', 'v', undefined);
  const choice = fc.constantFrom('a', 'b', 'tie');
  const feedback = fc.oneof(
    fc.record({
      about: fc.shuffledSubarray([...ids, 'absent'], { minLength: 2, maxLength: 2 }),
      choice,
      rater,
    }),
    fc.record({ about: fc.constant('c'), choice, rater }),
    fc.record({ about: id, thumb: fc.constantFrom('up', 'down'), rater }),
    fc.record({ about: id, ratings: fc.record({ relevance: fc.integer({ min: 1, max: 3 }) }), rater }),
    fc.record({ about: id, scores: fc.record({ judge: fc.nat(9) }) }),
  );
  const inputs = fc.array(feedback, { maxLength: 25, size: 'max' }).chain((given) => {
    const timed = given.map((one, i) => ({ ...one, id: `f${i}`, time: at(2, `10:${10 + i}`) }));
    const records = [
      ...ids.map((name) => output(name, { time: at(1) })),
      comparison('c', { time: at(1) }),
      ...timed,
    ];
    return fc.tuple(
      fc.constant(records),
      fc.shuffledSubarray(records, { minLength: records.length }),
      fc.integer({ min: 1, max: 9 }),
    );
  });
  const outcome = async (records, size) => {
    const run = await drive();
    for (let i = 0; i < records.length; i += size) await run.send(records.slice(i, i + size));
    const { votes, opinions, lateScores, records: counts } = run.summary();
    const standing = run
      .votes()
      .map(({ id: key, choice: pick, a, b }) => [key, pick, [...a.scores], [...b.scores]]);
    await run.close();
    return { votes, opinions, lateScores, counts, standing: standing.sort() };
  };
  await fc.assert(
    fc.asyncProperty(inputs, async ([records, shuffled, size]) => {
      expect(await outcome(shuffled, size)).toEqual(await outcome(records, records.length));
    }),
    { numRuns: 12 },
  );
});
