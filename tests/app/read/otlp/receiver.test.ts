import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { scratch } from '../../../support/cli.ts';
import { chat, event, receiving, SOURCE, say, span, spanId, TEXT } from './exports.ts';

const json = JSON.stringify;
const bare = { 'gen_ai.operation.name': 'chat', 'gen_ai.response.id': 'r', 'gen_ai.response.model': 'v2' };
const generation = (input, output) => ({
  'langfuse.observation.type': 'generation',
  'langfuse.observation.input': input,
  'langfuse.observation.output': output,
});

async function outputsOf(items, settings = {}) {
  const { send, waitOut, outputs } = await receiving(settings);
  await send(items);
  await waitOut();
  return outputs();
}

describe('conventions', () => {
  const content = (name, key, role, text) => ({
    ...event(1, '', { [key]: json([{ role, content: text }]) }),
    name,
  });
  it.each([
    [
      'numbered attributes',
      {
        'gen_ai.prompt.0.role': 'user',
        'gen_ai.prompt.0.content': SOURCE,
        'gen_ai.completion.0.content': TEXT,
      },
    ],
    [
      'span events',
      bare,
      {
        events: [
          content('gen_ai.content.prompt', 'gen_ai.prompt', 'user', SOURCE),
          content('gen_ai.content.completion', 'gen_ai.completion', 'assistant', TEXT),
        ],
      },
    ],
    ['plain texts in Langfuse', generation(SOURCE, TEXT)],
    ['quoted texts in Langfuse', generation(json(SOURCE), json(TEXT))],
    [
      'the Responses API in Langfuse',
      generation(
        json([{ role: 'user', content: [{ type: 'input_text', text: SOURCE }] }]),
        json([
          { type: 'reasoning' },
          { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: TEXT }] },
        ]),
      ),
    ],
    [
      'content blocks in Langfuse',
      generation(
        SOURCE,
        json([
          { type: 'thinking', thinking: 'Hm.' },
          { type: 'text', text: TEXT },
        ]),
      ),
    ],
    [
      'parts in OpenInference',
      {
        'openinference.span.kind': 'LLM',
        'llm.input_messages.0.message.content': SOURCE,
        'llm.output_messages.0.message.contents.0.message_content.type': 'text',
        'llm.output_messages.0.message.contents.0.message_content.text': TEXT,
      },
    ],
    [
      'a completion in OpenInference',
      {
        'openinference.span.kind': 'LLM',
        'input.value': json({ prompt: SOURCE }),
        'output.value': json({ choices: [{ text: TEXT }] }),
      },
    ],
  ])('reads %s', async (_, attributes, more = {}) => {
    expect(await outputsOf([span(1, 0, attributes, more)])).toMatchObject([
      { prompt: { source: [SOURCE] }, a: { text: TEXT } },
    ]);
  });

  it('keeps JSON that is no chat as it is', async () => {
    const [source, text] = [json({ ticket: SOURCE }), json({ type: 'delay', summary: TEXT })];
    expect(await outputsOf([span(1, 0, generation(source, text))])).toMatchObject([
      { prompt: { source: [source] }, a: { text } },
    ]);
  });

  it('gives each choice its record and its finish reason', async () => {
    const outputs = [say('assistant', TEXT), say('assistant', 'Fog del')];
    const attributes = { ...chat({ outputs }), 'gen_ai.response.finish_reasons': ['stop', 'length'] };
    expect(await outputsOf([span(1, 0, attributes)])).toMatchObject([
      { id: `r@${spanId(1)}`, a: { finishReason: 'stop' } },
      {
        id: `r@${spanId(1)}:1`,
        a: { finishReason: 'length' },
        traced: { aliases: ['r:1', `${spanId(1)}:1`] },
      },
    ]);
  });
});

describe('the source', () => {
  it('has tool results and the last retrieval, each document once, and no instruction', async () => {
    const retrieval = (...texts) =>
      Object.fromEntries(texts.map((text, i) => [`retrieval.documents.${i}.document.content`, text]));
    const result = { role: 'tool', parts: [{ type: 'tool_call_response', response: { due: 'noon' } }] };
    const inputs = [say('system', 'Be brief.'), say('user', `Summarize:\n${SOURCE}`), result];
    const spans = [
      span(1, 9, retrieval('For an earlier call.')),
      span(2, 9, retrieval(SOURCE, 'The harbour is shut.')),
      span(3, 9, chat({ inputs })),
      span(4, 9, retrieval('For a later call.')),
      span(9, 0),
    ];
    const [{ prompt }] = await outputsOf(spans, { traces: { instruction: '^Summarize:' } });
    expect(prompt.source).toEqual([`${SOURCE}\n\n{"due":"noon"}`, 'The harbour is shut.']);
  });
});

describe('a trace', () => {
  it('gives one record with the nearest attributes, in whatever order its parts come', async () => {
    const parts = [
      span(1, 2, { ...bare, 'gen_ai.response.finish_reasons': ['stop'] }),
      span(2, 3, { ...generation(SOURCE, TEXT), 'plumbline.system': 'near' }),
      span(3, 0, { 'plumbline.system': 'far', 'plumbline.tags.customer': 'acme' }),
      event(1, 'gen_ai.user.message', {}, { content: SOURCE }),
      event(1, 'gen_ai.choice', {}, { index: 0, message: { content: TEXT } }),
    ];
    const property = fc.asyncProperty(
      fc.shuffledSubarray(parts, { minLength: parts.length }),
      async (order) => {
        const { send, waitOut, outputs, receiver } = await receiving();
        for (const part of order) await send([part], { 'plumbline.request': 'q' });
        const early = await outputs();
        await waitOut();
        expect(await outputs()).toEqual(early);
        const tags = new Map([['customer', 'acme']]);
        expect(early).toMatchObject([
          { request: 'q', tags, prompt: { source: [SOURCE] }, a: { text: TEXT, system: 'near' } },
        ]);
        expect(receiver.notices).toEqual({ 'not-a-call': 1, 'same-call': 1 });
      },
    );
    await fc.assert(property, { numRuns: 30 });
  });

  it('keeps two calls that answer alike', async () => {
    expect(await outputsOf([span(1, 3, chat()), span(2, 3, chat()), span(3, 0)])).toHaveLength(2);
  });

  it('is stored without a parent that is late, which is counted', async () => {
    const { send, waitOut, outputs } = await receiving();
    await send([span(1, 2, chat())]);
    expect(await outputs()).toEqual([]);
    await waitOut();
    expect((await send([span(2, 0, { 'plumbline.system': 'late' })])).message).toMatch(/traces\.wait/);
    expect(await outputs()).toMatchObject([{ a: { system: 'v2' } }]);
  });

  it('survives spans that are their own ancestors', async () => {
    expect(await outputsOf([span(1, 2, chat()), span(2, 1)])).toHaveLength(1);
  });

  it.each([['summarize'], ['task=brief']])('gives only the calls under %s', async (selector) => {
    const parent = span(3, 4, { task: 'brief' }, { name: 'summarize' });
    const spans = [span(1, 3, chat({ id: 'in' })), span(2, 4, chat({ id: 'out' })), parent, span(4, 0)];
    expect(await outputsOf(spans, { traces: { summaries: [selector] } })).toMatchObject([
      { id: `in@${spanId(1)}` },
    ]);
  });
});

it('takes an evaluation to be about the response that it or its span names, if the span is not that call', async () => {
  const { send, cleaned } = await receiving();
  const score = { 'gen_ai.evaluation.name': 'judge', 'gen_ai.evaluation.score.value': 1 };
  await send([
    span(1, 0, { 'gen_ai.response.id': 'a' }, { events: [event(1, '', score)] }),
    span(2, 0, chat({ id: 'judge' }), { events: [event(2, '', { ...score, 'gen_ai.response.id': 'b' })] }),
  ]);
  expect((await cleaned()).feedback).toMatchObject([{ about: ['a'] }, { about: ['b'] }]);
});

describe('what gives no record', () => {
  const toolCall = {
    role: 'assistant',
    parts: [{ type: 'text', content: 'Let me look.' }, { type: 'tool_call' }],
  };
  it.each([
    ['failed', chat(), { status: { code: 2 } }],
    ['failed', { ...chat(), 'error.type': 'timeout' }],
    ['tool-call', chat({ outputs: [toolCall] })],
    ['no-content', bare],
    ['no-content', { 'openinference.span.kind': 'LLM', 'output.value': '__REDACTED__' }],
    ['not-a-call', { ...bare, 'gen_ai.operation.name': 'embeddings' }],
  ])('is counted as %s, and logged once', async (cause, attributes, more = {}) => {
    const { send, waitOut, sink, receiver, logged } = await receiving();
    await send([span(1, 0, attributes, more), span(2, 0, attributes, more)]);
    await waitOut();
    expect([sink.records, receiver.notices, logged.length]).toEqual([[], { [cause]: 2 }, 1]);
  });

  it('is told to the exporter, in the next reply if it shows only later', async () => {
    const { send, waitOut } = await receiving();
    const message = expect.stringContaining('content capture is off');
    expect(await send([event(1, 'gen_ai.choice', {}, { index: 0, message: {} })])).toEqual({
      rejected: 1,
      message,
    });
    await send([span(2, 0, bare)]);
    await waitOut();
    expect(await send([span(3, 0)])).toEqual({ rejected: 0, message });
  });
});

describe('a call that waits', () => {
  it('outlives the process, and leaves the disk once it is stored', async () => {
    const folder = scratch();
    await (await receiving({}, folder)).send([span(1, 2, chat()), span(2, 3, { 'plumbline.request': 'q' })]);
    const { send, outputs } = await receiving({}, folder);
    await send([span(3, 0, { 'plumbline.system': 'v7' })]);
    expect(await outputs()).toMatchObject([{ request: 'q', a: { system: 'v7' } }]);
    expect(readdirSync(join(folder, 'traces'))).toEqual([]);
  });

  it('is stored later if that fails at first', async () => {
    const { send, sink, outputs } = await receiving();
    await send([span(1, 2, chat())]);
    sink.isDown = true;
    await expect(send([span(2, 0)])).rejects.toThrow('down');
    sink.isDown = false;
    await send([span(2, 0)]);
    expect(await outputs()).toHaveLength(1);
  });
});

it('refuses a body whose choices would multiply its source past the limit', async () => {
  const spans = [
    span(
      1,
      0,
      chat({ inputs: [say('user', 'x'.repeat(1000))], outputs: Array(50).fill(say('assistant', 'y')) }),
    ),
  ];
  expect(await outputsOf(spans)).toHaveLength(50);
  await expect(outputsOf(spans, { limits: { bodyBytes: 5000 } })).rejects.toThrow(/limits\.bodyBytes/);
});
