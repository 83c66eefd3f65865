import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseConfig } from '../../../schemas/config/parse.ts';
import { clean, cleanOne, content } from './cleaning.ts';

const pair = { a: { text: 'Rain.' }, b: { text: 'Snow.' } };

async function expectSame(given, plain, settings = {}) {
  const { cleaned, feedback, rejected, warnings } = await clean([given], settings);
  expect({ rejected, warnings }).toEqual({ rejected: [], warnings: [] });
  expect(content(cleaned[0] ?? feedback[0])).toEqual(content(await cleanOne(plain)));
}

describe('known shapes', () => {
  const vote = {
    source: 'Weather?',
    a: { text: 'Rain.', system: 'v1' },
    b: { text: 'Snow.', system: 'v2' },
    choice: 'b',
  };
  const preferred = { source: 'Weather?', ...pair, choice: 'a' };
  const chat = (answer) => [
    { role: 'system', content: 'Be brief.' },
    { role: 'user', content: [{ type: 'text', text: 'Weather?' }] },
    { role: 'assistant', content: answer },
  ];
  const models = { model_a: 'v1', model_b: 'v2' };

  it.each([
    [
      {
        ' Source': 'Weather?',
        'Summary A': 'Rain.',
        summaryB: 'Snow.',
        a_system: 'v1',
        'b.system': 'v2',
        CHOICE: ' B',
      },
      vote,
    ],
    [{ prompt: 'Weather?', response_a: 'Rain.', response_b: 'Snow.', ...models, winner: 'v2' }, vote],
    [
      {
        question_id: 7,
        ...models,
        winner: 'model_b',
        judge: 'u1',
        conversation_a: chat('Rain.'),
        conversation_b: chat('Snow.'),
        language: 'Spanish',
        tstamp: 1700000000.5,
      },
      { ...vote, request: '7', rater: 'u1', language: 'es', time: 1700000000500 },
    ],
    [
      { ...vote, choice: undefined, winner: 'tie (bothbad)' },
      { ...vote, choice: 'tie' },
    ],
    [
      {
        prompt: ['Weather?'],
        response_a: '["Rain."]',
        response_b: '["Snow."]',
        ...models,
        winner_model_a: '0',
        winner_model_b: '1',
        winner_tie: '0',
      },
      vote,
    ],
    [{ prompt: 'Weather?', chosen: 'Rain.', rejected: 'Snow.' }, preferred],
    [{ chosen: chat('Rain.'), rejected: chat('Snow.') }, preferred],
    [{ prompt: chat('').slice(0, 2), chosen: chat('Rain.').slice(2), rejected: chat('Snow.')[2] }, preferred],
    [
      { source: 'forum', prompt: 'Weather?', chosen: 'Rain.', rejected: 'Snow.' },
      { ...preferred, tags: { source: 'forum' } },
    ],
    [{ chosen: 'Weather?\n\nAssistant: Rain.', rejected: 'Weather?\n\nAssistant: Snow.' }, preferred],
    [
      {
        info: { id: 'p', post: null, article: 'News.', site: 'cnn' },
        summary: {
          text: ' Brief.',
          policy: 'ref',
          note: '',
          axes: { overall: 6, accuracy: null, compatible: true },
        },
        worker: 'w',
      },
      {
        request: 'p',
        source: 'News.',
        references: ['Brief.'],
        text: 'Brief.',
        system: 'ref',
        ratings: { overall: 6 },
        rater: 'w',
        tags: { site: 'cnn' },
      },
    ],
    [
      {
        summary: 'x',
        reference_2: 'two',
        reference_1: 'one',
        reference_3: '',
        'Scores.Judge': '0,5',
        rating: 4,
        tag_site: 3,
      },
      {
        text: 'x',
        references: ['one', 'two'],
        scores: { judge: 0.5 },
        ratings: { rating: 4 },
        tags: { site: '3' },
      },
    ],
    [
      { about_b: 2, about_a: 1, score_judge_a: 1, 'b.scores.judge': 0, text: '', summary_a: '' },
      { about: ['1', '2'], a: { scores: { judge: 1 } }, b: { scores: { judge: 0 } } },
    ],
  ])('reads %j', (given, plain) => expectSame(given, plain));

  it('keeps every digit of a 64-bit id', async () => {
    const row = await cleanOne('{"id":1234567890123456789,"text":"call 1234567890123456789"}');
    expect([row.id, row.a.text]).toEqual(['1234567890123456789', 'call 1234567890123456789']);
  });
});

describe('times', () => {
  it.each([
    '2027-01-14T15:30:00Z',
    '2027-01-14 15:30',
    '2027-01-14 15:30:00.000000+00',
    '2027-01-14T10:00:00-05:30',
    '2027-01-14 15:30:00 UTC',
    '20270114T153000Z',
    '14.01.2027 15:30',
    '1/14/27 3:30 PM',
    'Thu, 14 Jan 2027 15:30:00 GMT',
    'January 14, 2027 15:30',
    1799940600,
    '1799940600000',
    1799940600e6,
    1799940600e9,
  ])('reads %s', async (time) => {
    expect((await cleanOne({ text: 'x', time })).time).toBe(Date.UTC(2027, 0, 14, 15, 30));
  });

  it('reads any moment the same from ISO 8601 and from epoch seconds and milliseconds', async () => {
    const moments = fc.sample(fc.integer({ min: 1e11, max: 1.8e12 }), 300);
    const forms = moments.flatMap((ms) => [new Date(ms), ms, ms / 1000].map((time) => ({ text: 'x', time })));
    expect((await clean(forms)).cleaned.map(({ time }) => time)).toEqual(
      moments.flatMap((ms) => [ms, ms, ms]),
    );
  });
});

it.each([
  [{ ...pair, choice: 1 }, { choices: [0, 1] }, { ...pair, choice: 'b' }],
  [{ ...pair, choice: '1.0' }, { choices: [1, 2, 0] }, { ...pair, choice: 'a' }],
  [{ about: 'x', thumb: 0 }, { thumbs: [1, 0] }, { about: 'x', thumb: 'down' }],
  [{ text: 'x', time: '03/04/2027' }, { dates: 'day-first' }, { text: 'x', time: '2027-04-03' }],
  [{ text: 'x', time: '03/04/2027' }, { dates: 'month-first' }, { text: 'x', time: '2027-03-04' }],
  [{ text: 'x', scores: { j: '1,234' } }, { decimal: 'comma' }, { text: 'x', scores: { j: 1.234 } }],
  [{ text: 'x', scores: { j: '1,234' } }, { decimal: 'point' }, { text: 'x', scores: { j: 1234 } }],
])('does not guess at %j, and names the setting %j', async (given, input, plain) => {
  const setting = `input.${Object.keys(input)[0]}`;
  expect(await cleanOne(given)).toMatchObject({
    code: 'ambiguous',
    reason: expect.stringContaining(setting),
  });
  await expectSame(given, plain, { input });
});

describe('input.fields', () => {
  it('follows paths, wins over our own names, and leaves other records alone', async () => {
    const input = { fields: { source: 'text', text: 'turns[-1].Body', 'scores.judge': 'eval.judge.v1' } };
    const given = {
      text: 'Long.',
      turns: [{ body: 'no' }, { body: 'Short.' }],
      eval: { 'judge.v1': 2 },
      id: 1,
    };
    const plain = { id: '1', source: 'Long.', text: 'Short.', scores: { judge: 2 } };
    await expectSame(given, plain, { input });
    await expectSame({ ...plain, mapped: true }, plain, { input });
    await expectSame({ about: '1', thumb: 'up' }, { about: '1', thumb: 'up' }, { input });
  });

  it('finds each field wherever it has been moved', async () => {
    const plain = {
      id: 'c',
      source: 'S',
      'a.text': 'A',
      'b.text': 'B',
      'b.scores.j': 1,
      choice: 'tie',
      'tags.t': 'x',
    };
    const count = Object.keys(plain).length;
    const step = fc.oneof(fc.stringMatching(/^[a-z]{1,6}$/), fc.constantFrom('text', 'constructor', '0'));
    const paths = fc.array(fc.array(step, { maxLength: 3 }), { minLength: count, maxLength: count });
    await fc.assert(
      fc.asyncProperty(paths, async (steps) => {
        const [given, fields] = [{}, {}];
        Object.entries(plain).forEach(([field, value], i) => {
          given[`k${i}`] = steps[i].reduceRight((inner, key) => ({ [key]: inner }), value);
          fields[field] = [`k${i}`, ...steps[i]].join('.');
        });
        await expectSame(given, plain, { input: { fields } });
      }),
      { numRuns: 30 },
    );
  });

  it('refuses a mapping written the wrong way round', () => {
    expect(() => parseConfig({ input: { fields: { left: 'a.text' } } })).toThrow(/left.*record field first/);
  });
});
