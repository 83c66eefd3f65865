import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readPayload } from '../../../operators/clean/payload.ts';
import { parseConfig } from '../../../schemas/config/parse.ts';
import { REMEDIES } from '../../../schemas/errors/index.ts';
import { clean, cleanOne, cleanRows } from './cleaning.ts';

const pair = { a: { text: 'Rain fell.' }, b: { text: 'Roads closed.' } };
const many = (count, value) => Object.fromEntries(Array.from({ length: count }, (_, i) => [`n${i}`, value]));
const nested = (depth) => `{"text":"x","meta":${'['.repeat(depth - 1)}${']'.repeat(depth - 1)}}`;

describe('the three records', () => {
  it('keeps everything that a comparison says', async () => {
    const row = await cleanOne({
      id: 'c1',
      request: 'r1',
      time: '2027-01-04T10:00:00Z',
      source: ['One.', 'Two.'],
      references: ['Both.'],
      title: 'Numbers',
      query: 'Which?',
      language: 'es',
      controls: { keywords: ['one'], words: 20 },
      a: { text: 'One.', system: 'v1', scores: { judge: 0.8, gap: null }, ratings: { fluency: 4 } },
      b: { text: '', system: 'v2' },
      choice: 'a',
      verdicts: { judge: 'tie' },
      rater: 'u7',
      sampled: 'targeted',
      tags: { site: 'news' },
    });
    expect(row).toMatchObject({
      id: 'c1',
      request: 'r1',
      time: Date.UTC(2027, 0, 4, 10),
      stamped: false,
      prompt: {
        source: ['One.', 'Two.'],
        references: ['Both.'],
        title: 'Numbers',
        query: 'Which?',
        language: 'es',
        controls: { keywords: ['one'], entities: [], words: 20 },
      },
      a: {
        text: 'One.',
        system: 'v1',
        scores: new Map([['judge', 0.8]]),
        ratings: new Map([['fluency', 4]]),
      },
      b: { text: '', system: 'v2' },
      choice: 'a',
      verdicts: new Map([['judge', 'tie']]),
      rater: 'u7',
      targeted: true,
      tags: new Map([['site', 'news']]),
    });
  });

  it('reads each kind of feedback', async () => {
    const { feedback, warnings } = await clean([
      { about: ['o1', 'o2'], choice: 'b', sampled: 'random', show: ['o2', 'o1'], why: 'random' },
      { about: 'o1', scores: { judge: 0.7 }, ratings: { fluency: 2 }, thumb: 'down' },
      { about: 'c1', b: { scores: { judge: 0.2 } } },
    ]);
    expect(feedback).toMatchObject([
      { about: ['o1', 'o2'], choice: 'b', targeted: false },
      {
        about: ['o1'],
        thumb: 'down',
        sideless: true,
        a: { scores: new Map([['judge', 0.7]]), ratings: new Map([['fluency', 2]]) },
      },
      { a: { scores: new Map() }, b: { scores: new Map([['judge', 0.2]]) } },
    ]);
    expect(warnings).toEqual([]);
  });

  it('normalizes text and keeps its lines, and drops citation marks only when asked', async () => {
    const text = ' Cafe\u0301 shut [12].\r\nRain. ';
    expect((await cleanOne({ text })).a.text).toBe('Café shut [12].\nRain.');
    expect((await cleanOne({ text }, { input: { dropCitations: true } })).a.text).toBe('Café shut.\nRain.');
  });

  it('groups by source, else by id, and falls back on the position', async () => {
    const { cleaned } = await clean([
      { text: 'x', source: 'S' },
      { text: 'y', source: ['S'] },
      { text: 'z' },
    ]);
    expect(cleaned[0].request).toBe(cleaned[1].request);
    expect(cleaned[2]).toMatchObject({ id: 'p2', request: 'p2' });
  });

  it('stamps the last time seen in a replay, and the arrival when live', async () => {
    const { cleaned } = await clean([
      { text: 'x' },
      { text: 'x', time: 1e9 },
      { text: 'x', time: 1e13 },
      { text: 'x' },
    ]);
    expect(cleaned.map(({ time, stamped }) => [time, stamped])).toEqual([
      [0, true],
      [1e12, false],
      [1e12, true],
    ]);
    expect((await cleanRows([{ json: '{"text":"x"}', received: 5000 }])).cleaned[0].time).toBe(5000);
  });

  it('takes hostile names as they are', async () => {
    const system = '</script><b>"x"\n';
    const row = await cleanOne(
      `{"text":"x","system":${JSON.stringify(system)},"scores":{"__proto__":1,"constructor":2},"__proto__":3}`,
    );
    expect(row.a).toMatchObject({
      system,
      scores: new Map([
        ['__proto__', 1],
        ['constructor', 2],
      ]),
    });
  });
});

describe('the content hash', () => {
  const shuffled = (value, seed) =>
    value?.constructor === Object
      ? Object.fromEntries(
          fc
            .sample(fc.shuffledSubarray(Object.entries(value), { minLength: Object.keys(value).length }), {
              seed,
            })[0]
            .map(([key, item]) => [key, shuffled(item, seed)]),
        )
      : value;

  it('ignores key order, position and a stamped time', async () => {
    const record = {
      id: 'c',
      source: 'S',
      tags: { x: '1', y: '2' },
      a: { text: 'A', system: 'v', scores: { p: 1, q: 2 } },
      b: { text: 'B' },
      controls: { words: 3, keywords: ['k'] },
    };
    const rows = Array.from({ length: 20 }, (_, i) => ({
      json: JSON.stringify(shuffled(record, i)),
      received: i,
    }));
    expect(new Set(rows.map(({ json }) => json)).size).toBeGreaterThan(10);
    expect(new Set((await cleanRows(rows)).cleaned.map(({ hash }) => hash)).size).toBe(1);
  });

  it('tells contents apart', async () => {
    const { cleaned } = await clean([
      { text: 'x', source: ['a', 'b'] },
      { text: 'x', source: 'ab' },
      { text: 'x', references: ['a', 'b'] },
      { text: 'x', scores: { j: 1 } },
      { text: 'x', ratings: { j: 1 } },
      { text: 'x', time: 1e9 },
      { text: 'x' },
    ]);
    expect(new Set(cleaned.map(({ hash }) => hash)).size).toBe(7);
  });
});

describe('rejections', () => {
  it.each([
    ['{"text":"SECRET', 'bad-json', /ends too soon/],
    ['SECRET', 'bad-json', /not valid JSON/],
    ['["SECRET"]', 'not-a-record', /not an object/],
    [{ body: 'SECRET', 'a SECRET sentence used as key': 1 }, 'not-a-record', /body.*input\.fields/],
    [{ about: 'x', text: 'SECRET' }, 'not-a-record', /about/],
    [{ a: { text: 'SECRET' } }, 'bad-field', /^b: missing/],
    [{ text: 7 }, 'bad-field', /^text: expected string/],
    [{ text: 'x', source: [7] }, 'bad-field', /^source\.0: expected string/],
    [{ ...pair, choice: 'SECRET' }, 'bad-field', /^choice/],
    [{ text: 'x', ratings: { j: 'SECRET' } }, 'bad-field', /^ratings\.j/],
    [{ text: 'x', ratings: [1] }, 'bad-field', /^ratings/],
    ['{"text":"x","ratings":{"j":1e999}}', 'bad-field', /^ratings\.j/],
    ['{"text":"x","ratings":{"__proto__":2e15}}', 'bad-field', /^ratings\.__proto__/],
    [{ text: 'x', id: 'é'.repeat(129) }, 'bad-field', /256 bytes/],
    [{ text: 'x', system: 'v'.repeat(129) }, 'bad-field', /128 bytes/],
    [{ text: 'x', rater: 'u\u0000' }, 'bad-field', /control character/],
    [{ text: 'x', time: 'SECRET' }, 'bad-field', /^time/],
    [{ text: 'x', time: '2027-02-30' }, 'bad-field', /^time/],
    [{ text: 'x', time: '2029-01-01' }, 'far-future', /limits\.future/],
    [{ text: 'x', language: 'SECRET, or so' }, 'bad-field', /BCP 47/],
    [{ text: 'x', scores: { rouge_1: 1 } }, 'reserved-score', /rouge_1/],
    [{ about: 'x', scores: { 'quality@2': 1 } }, 'reserved-score', /quality/],
    [{ about: 'x', choise: 'a' }, 'empty-feedback', /no choice/],
    [{ about: ['x', 'x'], choice: 'a' }, 'feedback-mismatch', /twice/],
    [{ about: ['x', 'y'], thumb: 'up' }, 'feedback-mismatch', /one output/],
    [{ about: ['x', 'y', 'z'], choice: 'a' }, 'bad-field', /^about/],
    [{ text: 'SECRET', summary: 'SECRET' }, 'ambiguous', /input\.fields/],
  ])('rejects %j by position, and goes on', async (record, code, reason) => {
    const { cleaned, rejected, warnings } = await clean([pair, record, pair]);
    expect(rejected).toEqual([
      { origin: 'test', line: 2, sequence: 1, code, reason: expect.stringMatching(reason) },
    ]);
    expect(cleaned).toHaveLength(2);
    expect(JSON.stringify([rejected, warnings])).not.toContain('SECRET');
  });

  it.each([
    ['recordBytes', 1_000_000, (n) => `{"text":"x","source":"${'s'.repeat(n - 24)}"}`],
    ['words', 10_000, (n) => ({ ...pair, b: { text: 'go '.repeat(n) } })],
    ['words', 10_000, (n) => ({ text: 'x', references: ['会'.repeat(n)] })],
    ['references', 64, (n) => ({ text: 'x', references: Array(n).fill('r') })],
    ['tags', 32, (n) => ({ text: 'x', tags: many(n, 't') })],
    ['depth', 32, nested],
  ])('accepts limits.%s at %i and names it one past that', async (limit, at, make) => {
    const { rejected } = await clean([make(at), make(at + 1)]);
    expect(rejected).toMatchObject([{ line: 2, reason: expect.stringContaining(`limits.${limit}`) }]);
    expect((await clean([make(at + 1)], { limits: { [limit]: at + 1 } })).rejected).toEqual([]);
  });

  it('refuses nesting that would overflow a stack', async () => {
    expect((await cleanOne(nested(400_000))).code).toBe('too-deep');
  });

  it('accepts or rejects any JSON under any of our names, and never throws', async () => {
    const keys =
      `id time source references text a b about choice scores verdicts tags controls thumb language info
      summaries summary chosen rejected model_a winner_model_a response_a reference_1 a.scores.j mapped
      turn input output trace_id traceId type startTime annotation_id lead_time _plumbline`.split(/\s+/);
    const inner = fc.constantFrom('text', 'role', 'content', 'parts', 'scores', 'axes', 'words', 'toString');
    const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.anything({ key: inner, maxDepth: 3 }));
    const records = fc.sample(fc.dictionary(fc.constantFrom(...keys), value, { maxKeys: 4 }), 4000);
    const { cleaned, feedback, rejected } = await clean(records);
    expect(cleaned.length + feedback.length + rejected.length).toBe(records.length);
    expect(rejected.filter(({ code }) => code === 'internal' || !(code in REMEDIES))).toEqual([]);
  });
});

it('reports each unknown field once, with the likely one', async () => {
  const record = { ...pair, a: { text: 'x', sytem: 'v1' }, refrences: ['r'], latency: 3, thumb: 'up' };
  expect((await clean([record, record])).warnings).toEqual([
    expect.stringMatching(/"refrences".*Did you mean "references"/),
    expect.stringMatching(/"latency".*input\.fields/),
    expect.stringMatching(/"a\.sytem".*Did you mean "system"/),
    expect.stringMatching(/"thumb".*no use/),
  ]);
  expect((await clean([{ text: 'x', ...many(500, 1) }])).warnings).toHaveLength(101);
});

it('reads a message, or says what is wrong with its bytes', () => {
  const config = parseConfig({ limits: { recordBytes: 20 } });
  const payloads = [null, Buffer.of(0xff), Buffer.alloc(21), Buffer.from('\ufeff{}\n')];
  const read = payloads.map((bytes) => readPayload(bytes, config));
  expect(read.map(({ json, fault }) => fault?.code ?? json)).toEqual([
    'bad-json',
    'not-utf8',
    'record-too-large',
    '{}',
  ]);
});
