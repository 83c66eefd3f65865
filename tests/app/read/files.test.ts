import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { withPositionIds } from '../../../app/read/position-ids.ts';
import { scratch } from '../../support/cli.ts';
import { dataSet, lacksData } from '../../support/needs.ts';
import { jsonLines, read, saved } from './reading.ts';

const outputs = (count) => Array.from({ length: count }, (_, i) => ({ text: `Summary ${i}.` }));
const ids = async (content) => (await read(saved(content))).cleaned.map(({ id }) => id);

it("reads a folder in order, without hidden files or an earlier run's results", async () => {
  const folder = scratch();
  const data = ['day-2/a.jsonl', 'day-10/a.jsonl', 'z.json'];
  const results = ['scored', 'rejected', 'metrics'].map((name) => `out/${name}.jsonl`);
  for (const name of [...data, ...results, '.hidden.json', 'notes.md']) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), '{"text":"x"}');
  }
  const { rows, notices } = await read(folder);
  expect(rows.map(({ origin, sequence }) => [relative(folder, origin), sequence])).toEqual(
    data.map((name, i) => [name, i]),
  );
  expect(notices).toEqual([expect.stringMatching(/notes\.md.*out/)]);
});

it('names a missing file or an empty folder', async () => {
  await expect(read([saved('{}'), join(scratch(), 'gone.csv')])).rejects.toThrow(/gone\.csv: no such file/);
  await expect(read(scratch())).rejects.toThrow(/holds no JSON Lines/);
});

it('keeps the start of a gzip file that was cut short, and goes on to the next file', async () => {
  const whole = gzipSync(jsonLines(outputs(30_000)));
  const { cleaned, rejected, damage } = await read([
    saved(whole.subarray(0, -2000)),
    saved('{"text":"last"}'),
  ]);
  expect(cleaned.length).toBeGreaterThan(10_000);
  expect(cleaned.at(-1).a.text).toBe('last');
  expect(rejected).toMatchObject([{ code: 'unreadable-input', line: cleaned.length }]);
  expect(damage).toEqual([expect.stringContaining('cut short')]);
});

describe('ids from positions', () => {
  it('differ for identical rows, sort in order, and are the same in a copy of the file', async () => {
    const text = jsonLines(Array(12).fill({ text: 'x' }));
    const first = await ids(text);
    expect([...new Set(first)].sort()).toEqual(first);
    expect(await ids(gzipSync(`\ufeff${text.replaceAll('\n', '\r\n')}`))).toEqual(first);
  });

  it('are those of the file in a pipe that ends in time, and a pipe that stays open is not held up', async () => {
    const found = outputs(3).map((record, i) => ({ json: JSON.stringify(record), fault: null, line: i + 1 }));
    const firstId = async (wait, end) => {
      async function* pipe() {
        yield found;
        await end;
      }
      for await (const [first] of withPositionIds(pipe(), wait)) if (first) return first.positionId;
    };
    const [named] = await ids(jsonLines(outputs(3)));
    expect(await firstId(60_000)).toBe(named);
    const live = await firstId(10, sleep(60_000, null, { ref: false }));
    expect([live === named, live]).toEqual([false, await firstId(0)]);
  });

  it('differ between files that start alike, and hold in a long log that has grown', async () => {
    expect((await ids(jsonLines(outputs(2))))[0]).not.toBe((await ids(jsonLines(outputs(3))))[0]);
    expect((await ids(jsonLines(outputs(1100)))).slice(0, 1000)).toEqual(await ids(jsonLines(outputs(1000))));
  });
});

describe("OpenAI's comparisons", () => {
  it('gives a post its reference, whether that comes earlier or later', async () => {
    const row = (id, policy) => ({
      info: { id, post: 'Post.' },
      summaries: [
        { text: 'By a model.', policy: 'sup' },
        { text: `By ${policy}.`, policy },
      ],
      choice: 1,
    });
    const rows = [row('p', 'ppo'), row('q', 'ppo'), row('p', 'ref'), row('p', 'ppo')];
    const { cleaned } = await read(saved(jsonLines(rows)));
    expect(cleaned.map(({ prompt }) => prompt.references)).toEqual([
      ['By ref.'],
      [],
      ['By ref.'],
      ['By ref.'],
    ]);
    expect(cleaned.map(({ line, choice }) => `${line}${choice}`)).toEqual(['1b', '2b', '3b', '4b']);
  });

  it.skipIf(lacksData('raw/openai-batch18.json'))('reads a batch as it was published', async () => {
    const { cleaned, warnings } = await read(dataSet('raw/openai-batch18.json'));
    expect(warnings).toEqual([]);
    expect(
      cleaned.filter(({ prompt, choice, rater }) => prompt.references.length === 1 && choice && rater),
    ).toHaveLength(674);
    expect(new Set(cleaned.map(({ request }) => request)).size).toBe(110);
  });
});
