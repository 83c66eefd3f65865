import { describe, expect, it } from 'vitest';
import { clean, cleanOne, cleanRows } from './cleaning.ts';

const DOC = 'Snow shut the pass on Friday. Ploughs worked all night. Buses run again from noon.';
const text = 'The pass is open.';
const pair = { a: { text: 'Snow.', system: 'v1' }, b: { text: 'Ice.', system: 'v2' }, choice: 'a' };
const chat = (...turns) => turns.map((content, i) => ({ role: i % 2 ? 'assistant' : 'user', content }));

describe("a judge's value", () => {
  it.each([
    ['3/5', 3],
    ['7.5 out of 10', 7.5],
    ['57 %', 0.57],
    ['Fail', 0],
    ['Clear and short. Rating: [[8]]', 8],
    ['**Score: 2**', 2],
    [{ score: '4', reason: 'Fine.' }, 4],
    ['{"value": 0.25, "comment": "Thin."}', 0.25],
  ])('%j is %d', async (judge, value) => {
    expect(await cleanOne({ text, scores: { judge } })).toMatchObject({
      a: { scores: new Map([['judge', value]]) },
      dropped: [],
    });
  });

  it.each([
    ['B is closer. [[B]]', 'b'],
    ['[[A>>B]]', 'a'],
    ['B < A', 'a'],
    ['A=B', 'tie'],
    ['[[C]]', 'tie'],
    ['Assistant B is better.', 'b'],
    [{ winner: 'A', reason: 'Shorter.' }, 'a'],
    ['v2', 'b'],
  ])('the verdict %j is %s', async (judge, side) => {
    expect((await cleanOne({ ...pair, verdicts: { judge } })).verdicts.get('judge')).toBe(side);
  });

  it.each([
    '"SECRET"',
    '"[[1]] or [[2]]"',
    '"1,234"',
    'NaN',
    '-Infinity',
    '1e999',
    '[1,2]',
    '{"error":"SECRET"}',
  ])('%s is missing and counted, and the vote stays', async (value) => {
    const json = `{"a":{"text":"NaN","scores":{"bad":${value},"good":1}},"b":"y","choice":"b"}`;
    const { cleaned, warnings } = await clean([json]);
    expect(cleaned).toMatchObject([
      { choice: 'b', a: { text: 'NaN', scores: new Map([['good', 1]]) }, dropped: ['unreadable-value'] },
    ]);
    expect(warnings).toEqual([expect.stringContaining('scores.bad')]);
    expect(warnings[0]).not.toContain('SECRET');
  });

  it('rejects feedback only if nothing else is in it', async () => {
    const verdicts = { judge: 'timeout' };
    expect(await cleanOne({ about: 'c', verdicts, choice: 'a' })).toMatchObject({
      choice: 'a',
      dropped: ['unreadable-value'],
    });
    expect((await cleanOne({ about: 'c', verdicts })).code).toBe('unreadable-value');
  });
});

it('takes several labels for up, down and neither', async () => {
  const input = { thumbs: [['Right', 'Close'], 'Wrong|Invented', 'Skip'] };
  const records = ['right', 'Close', 'Invented', 'Skip', 'Huh'].map((thumb) => ({ text, thumb }));
  const { cleaned } = await clean(records, { input });
  expect(cleaned.map(({ thumb, dropped }) => `${thumb} ${dropped.length}`)).toEqual([
    'up 0',
    'up 0',
    'down 0',
    'null 0',
    'null 1',
  ]);
});

it.each([
  { prompt: 'In one line, please.', input: DOC },
  { Prompt: `Summarize the report below. ${'Be brief and exact. '.repeat(9)}`, Input: DOC },
  { prompt: DOC, input: 'v2' },
  { source: 'Alpine Post', document: DOC },
  { source: `https://example.org/${'news/'.repeat(30)}`, article: DOC },
  { source: 'Alpine Post Inc.', prompt: 'Be brief.', input: DOC },
  { source: 'Alpine Post', text: DOC },
  { source: DOC, prompt: `Summarise. ${'Be brief and exact. '.repeat(20)}` },
  { source: JSON.stringify(chat(DOC)) },
  { source: JSON.stringify([DOC]) },
  { input: { model: 'v1', messages: chat(DOC) } },
  { input: [{ role: 'user', content: [{ type: 'input_text', text: DOC }] }] },
])('finds the document in %j', async (fields) => {
  expect(await cleanOne({ ...fields, summary: text })).toMatchObject({
    prompt: { source: [DOC] },
    a: { text },
  });
});

it.each([
  JSON.stringify({ role: 'assistant', content: text }),
  `{'role': 'assistant', 'content': '${text}', 'tool_calls': None}`,
  { choices: [{ message: { role: 'assistant', content: text } }] },
  { candidates: [{ content: { role: 'model', parts: [{ text }] } }] },
  {
    output: [
      { type: 'reasoning' },
      { type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] },
    ],
  },
  [{ role: 'assistant', content: null, refusal: text }],
  [{ role: 'assistant', content: [{ type: 'refusal', refusal: text }] }],
  [{ from: 'gpt', value: text }],
])('finds the answer in %j', async (output) => {
  expect((await cleanOne({ output })).a.text).toBe(text);
});

it('leaves a summary in JSON as it is', async () => {
  const json = '{"role": "driver", "content": "The pass is open."}';
  expect((await cleanOne({ text: json })).a.text).toBe(json);
});

it('gives a vote to the answers of its turn', async () => {
  const battle = {
    conversation_a: chat(DOC, 'A1', 'Less.', 'A2'),
    conversation_b: chat(DOC, 'B1', 'Less.', 'B2'),
  };
  const { cleaned } = await clean([1, '1', 2, undefined].map((turn) => ({ ...battle, turn })));
  expect(cleaned.map(({ a, b }) => a.text + b.text)).toEqual(['A1B1', 'A1B1', 'A2B2', 'A2B2']);
  expect(cleaned[0].prompt.source).toEqual([DOC]);
});

it('takes prompt_id as the request only where it cannot name a template', async () => {
  const { cleaned } = await clean(
    [{ prompt: DOC }, {}, { source: DOC }].map((fields) => ({ ...fields, prompt_id: 'p', text })),
  );
  expect(cleaned.map(({ request }) => request === 'p')).toEqual([true, true, false]);
});

describe('mapping', () => {
  it('reads lists as tags and scores, and JSON inside a string', async () => {
    const record = {
      text,
      tags: ['urgent', 'site:news'],
      evals: [{ name: 'tone', score: 2, reason: 'Flat.' }],
      meta: '{"llm": {"name": "v3"}}',
    };
    const row = await cleanOne(record, { input: { fields: { scores: 'evals', system: 'meta.llm.name' } } });
    expect(Object.fromEntries(row.tags)).toEqual({ urgent: 'true', site: 'news' });
    expect(row.a).toMatchObject({ system: 'v3', scores: new Map([['tone', 2]]) });
  });

  it('reports once, in a live stream, a path that has never matched', async () => {
    const rows = Array(100).fill({ json: '{"body":"x"}', received: 1 });
    const { warnings } = await cleanRows(rows, { input: { fields: { text: 'body', source: 'doc.body' } } });
    expect(warnings).toEqual([expect.stringContaining('"doc.body"')]);
  });
});

describe('a response body', () => {
  const message = { role: 'assistant', content: text };
  const openai = { choices: [{ message, finish_reason: 'length' }] };

  it.each([
    [openai, 'length'],
    [JSON.stringify(openai), 'length'],
    [{ ...message, content: [{ type: 'text', text }], stop_reason: 'max_tokens' }, 'max_tokens'],
    [{ candidates: [{ content: { role: 'model', parts: [{ text }] }, finishReason: 'SAFETY' }] }, 'SAFETY'],
    [{ output: [message], incomplete_details: { reason: 'max_output_tokens' } }, 'max_output_tokens'],
    [{ message, done_reason: 'length' }, 'length'],
  ])('%j gives its finish reason', async (response, finishReason) => {
    expect((await cleanOne({ response })).a).toMatchObject({ text, finishReason });
  });

  it("gives it to its own side, and yields to the record's", async () => {
    expect(await cleanOne({ response_a: text, response_b: openai })).toMatchObject({
      a: { finishReason: null },
      b: { finishReason: 'length' },
    });
    expect((await cleanOne({ response: openai, finish_reason: 'stop' })).a.finishReason).toBe('stop');
  });
});
