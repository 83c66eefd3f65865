import { describe, expect, test } from 'vitest';
import { plumbline, writeLines } from '../../support/cli.ts';
import { times } from '../../support/evidence.ts';

const run = (...args) => plumbline([...args, '--profile', 'fast', '--workers', '1']);

/** `new` is on side a in every other comparison. */
const comparisons = times(60, (i) => {
  const sides = [
    { system: 'new', text: `Ferry ${i} late.` },
    { system: 'old', text: `Ferry ${i} is an hour late, because of fog.` },
  ];
  const [a, b] = i % 2 ? sides.reverse() : sides;
  return { id: `c${i}`, time: '2025-01-01T00:00:00Z', source: `Fog has held ferry ${i} for an hour.`, a, b };
});
const records = writeLines(comparisons);

describe('compare', () => {
  test('exits 3 when the candidate is worse, by votes on shuffled comparisons that came months later', async () => {
    const sampled = await run('sample', records, '--n', '40', '--random', '1');
    const votes = sampled.stdout
      .trim()
      .split('\n')
      .map((text) => {
        const line = JSON.parse(text);
        const shown = line.show.map(({ id, side }) => comparisons[id.slice(1)][side]);
        const { side } = line.show[shown.findIndex(({ system }) => system === 'old')];
        return { ...line, choice: side, time: '2025-04-01T00:00:00Z' };
      });
    const files = [records, writeLines([...votes, 'not a record', { about: 'lost', choice: 'a' }])];
    const { code, stdout, stderr } = await run(
      'compare',
      ...files,
      '--anchor',
      'old',
      '--candidate',
      'new',
      '--json',
    );
    expect(code).toBe(3);
    expect(JSON.parse(stdout)).toMatchObject({
      verdict: 'worse',
      winRate: 0,
      votes: 40,
      pairs: 60,
      moreVotes: 0,
    });
    expect(stderr).toMatch(/1 record rejected.*line 41.*\n.*1 vote left out/);
  });

  const gate = (lines, ...flags) =>
    run('compare', writeLines(lines), '--anchor', 'old', '--candidate', 'new', ...flags);
  const outputs = (system, size, text = (i) => `Fog has held ferry ${i}.`) =>
    times(size, (i) => ({
      id: `${system}${i}`,
      source: `Fog has held ferry ${i} for an hour.`,
      system,
      text: text(i),
    }));
  const votes = (size, fields) => times(size, (i) => ({ about: [`old${i}`, `new${i}`], ...fields(i) }));

  test.each([
    [9, 4],
    [40, 3],
  ])('a candidate with %i texts, all empty, that lost 9 of 9 votes exits %i', async (size, code) => {
    const lost = votes(9, () => ({ choice: 'a' }));
    expect(await gate([...outputs('old', size), ...outputs('new', size, () => ' '), ...lost])).toMatchObject({
      code,
      stdout: expect.stringContaining(`text is empty for ${size} of ${size} requests`),
    });
  });

  test('with no votes, fails a candidate whose texts are cut off', async () => {
    const { code, stdout } = await gate([
      ...outputs('old', 30),
      ...outputs('new', 30, () => 'Fog has held the'),
    ]);
    expect([code, stdout]).toEqual([
      3,
      expect.stringMatching(/unfinished_ending +30 of 30 requests, against 0/),
    ]);
  });

  test('fails a candidate that skipped 35% of the requests, unless it was meant to', async () => {
    const lines = [...outputs('old', 100), ...outputs('new', 65), ...votes(65, () => ({ choice: 'b' }))];
    expect(await gate(lines)).toMatchObject({
      code: 3,
      stdout: expect.stringMatching(/votes alone say.*missing outputs as lost.*no output for 35 of 100/s),
    });
    expect(await gate(lines, '--ignore-missing')).toMatchObject({ code: 0 });
  });

  test.each([
    [21, 4],
    [1, 0],
  ])('with %i of 60 comparisons rejected for want of a text, warns and exits %i', async (failed, code) => {
    const lines = comparisons.map((line, i) => {
      const side = line.a.system === 'new' ? 'a' : 'b';
      return i < failed ? { ...line, [side]: { system: 'new', text: null } } : { ...line, choice: side };
    });
    expect(await gate(lines, '--markdown')).toMatchObject({
      code,
      stdout: expect.stringContaining(`rejected records, ${failed} of 60`),
    });
  });

  test('a rater who always picks b cannot pass a candidate that others prefer 45% of the time', async () => {
    const cast = votes(500, (i) =>
      i < 100 ? { rater: 'lazy', choice: 'b' } : { rater: `r${i % 7}`, choice: i % 20 < 9 ? 'b' : 'a' },
    );
    const { code, stdout } = await gate([...outputs('old', 500), ...outputs('new', 500), ...cast], '--once');
    expect([code, stdout]).toEqual([4, expect.stringMatching(/56\.0%.*without the rater "lazy".*45\.0%/s)]);
  });

  test('--margin passes a candidate that ties', async () => {
    const lines = [...outputs('old', 120), ...outputs('new', 120), ...votes(120, () => ({ choice: 'tie' }))];
    expect(await gate(lines, '--margin', '0.05')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('new is no worse than old, within 5.0 points.'),
    });
  });

  test('exits 1 on a system that is not there, and names those that are', async () => {
    const { code, stderr } = await run('compare', records, '--anchor', 'old', '--candidate', 'v2');
    expect([code, stderr]).toEqual([1, expect.stringContaining('The pairs are of "new", "old".')]);
  });
});

test.each([
  ['compare', records, '--anchor', 'old'],
  ['compare', records, '--anchor', 'old', '--candidate', 'old'],
  ['compare', records, '--anchor', 'old', '--candidate', 'new', '--margin', '5'],
  ['compare', records, '--anchor', 'old', '--candidate', 'new', '--json', '--markdown'],
  ['sample', records, '--n', '0'],
  ['sample', records, '--from', 'http://127.0.0.1:1'],
])('wrong usage exits 2: %s %s %s %s', async (...args) => {
  expect((await run(...args)).code).toBe(2);
});

test('sample says when there are fewer pairs than asked for, and fails on a file with no record', async () => {
  const { code, stdout, stderr } = await run('sample', records, '--n', '5', '--score', 'judge');
  expect([code, stdout, stderr]).toEqual([0, '', expect.stringContaining('found 0 of the 5 pairs')]);
  expect(await run('sample', writeLines(['{}']))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no usable record'),
  });
});
