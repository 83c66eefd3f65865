import { describe, expect, onTestFinished, test } from 'vitest';
import { openMeasurer } from '../../../lib/metrics/measurer.ts';
import { openClean } from '../../../operators/clean/clean.ts';
import { openFeaturize } from '../../../operators/featurize/featurize.ts';
import { Router } from '../../../operators/featurize/router.ts';
import { cleanedLayout, measuredLayout, rawLayout } from '../../../schemas/arrow/layouts.ts';
import { scratch, writeLines } from '../../support/cli.ts';
import { testContext } from '../../support/context.ts';
import { lacksEncoder } from '../../support/encoder.ts';

const SOURCE = 'The ferry to Mull is late. Fog closed the harbour at six. Passengers get a refund.';

async function start(settings = {}) {
  const context = await testContext(settings);
  const operator = await openFeaturize(context);
  onTestFinished(() => operator.close());
  const clean = (records) => {
    const position = (i) => ({
      origin: 'test',
      line: i,
      sequence: i,
      positionId: `p${i}`,
      received: 0,
      fault: null,
    });
    const rows = records.map((record, i) => ({ ...position(i), json: JSON.stringify(record) }));
    return openClean(context).process({ records: rawLayout.batch(rows) });
  };
  const featurize = async (records) =>
    measuredLayout(context.metrics).rows((await operator.process(await clean(records))).featurized);
  const value = (side, name) => side.values[context.metrics.findIndex((metric) => metric.name === name)];
  return { context, operator, clean, featurize, value };
}

test('rows keep their order and remarks, lose their text, and flag the reference', async () => {
  const { featurize, value, operator } = await start({ workers: 4 });
  expect(operator.usage.workers).toBe(0);
  const a = { text: 'the ferry is late', system: 'ref', scores: { judge: 0.5 } };
  const rows = await featurize([
    {
      id: 'c',
      source: SOURCE,
      references: ['The ferry is late.'],
      a,
      b: { text: 'Fog.' },
      choice: 'a',
      rater: 'u',
    },
    { id: 'lone', text: 'Two words' },
    { id: 'o', source: SOURCE, text: 'Mull has fog', thumb: 'up' },
  ]);
  expect(rows).toMatchObject([
    {
      id: 'c',
      kind: 'comparison',
      language: 'en',
      choice: 'a',
      rater: 'u',
      a: { isReference: true },
      b: { isReference: false },
    },
    { id: 'lone', kind: 'output', b: null },
    { id: 'o', kind: 'output', thumb: 'up' },
  ]);
  expect(rows[0].a).toMatchObject({ system: 'ref', scores: new Map([['judge', 0.5]]) });
  expect(rows.map((row) => value(row.a, 'words'))).toEqual([4, 2, 3]);
  expect(rows.map((row) => value(row.a, 'rouge_1'))).toEqual([1, Number.NaN, Number.NaN]);
  expect(JSON.stringify(rows)).not.toMatch(/ferry|Mull/);
  expect(operator.usage.workers).toBe(1);
});

test('values are those of a lone measurer, whatever the batches and workers', async () => {
  const records = Array.from({ length: 90 }, (_, i) => ({
    id: `r${i}`,
    source: `${SOURCE} Gate ${i % 23} is shut. `.repeat(250),
    query: i % 4 === 0 ? 'Why late?' : undefined,
    a: { text: `Gate ${i % 5} and fog.` },
    b: { text: SOURCE.slice(i % 30) },
  }));
  const { context, operator, clean, featurize } = await start({ workers: 3 });
  const batches = await Promise.all(
    [records.slice(0, 1), records.slice(1, 70), records.slice(70)].map(featurize),
  );
  expect(operator.usage.workers).toBeGreaterThan(1);
  const measurer = await openMeasurer(context.config);
  for (const [i, { prompt, a, b }] of cleanedLayout.rows((await clean(records)).cleaned).entries()) {
    const row = batches.flat()[i];
    const alone = await measurer.measure(prompt, [a.text, b.text]);
    expect([row.id, row.a.values, row.b.values]).toEqual([`r${i}`, alone[0].values, alone[1].values]);
  }
});

test("an output gets the baseline's summary of its own length, where it has a source", async () => {
  const { featurize, value } = await start({ baseline: 'lead' });
  const rows = await featurize([
    { source: SOURCE, text: 'Fog has delayed it again today' },
    { source: SOURCE, a: { text: 'Fog' }, b: { text: 'Refunds', system: 'v2' } },
    { source: SOURCE, text: 'Fog delays it' },
    { source: '...', text: 'Nothing' },
    { text: 'No source' },
  ]);
  expect(rows.map(({ kind, b }) => [kind, b?.system, b && value(b, 'words')])).toEqual([
    ['output', 'baseline:lead', 6],
    ['comparison', 'v2', 1],
    ['output', 'baseline:lead', 3],
    ['output', undefined, null],
    ['output', undefined, null],
  ]);
  expect(value(rows[0].b, 'supported_trigrams')).toBe(1);
});

test('a custom metric that throws loses only its own value, and its message stays out of the log', async () => {
  const code = `export default { name: 'picky', measure({ text }) { if (text === 'secret') throw Error(text); return 7; } };`;
  const { featurize, value, context } = await start({ customMetrics: [writeLines([code], 'picky.mjs')] });
  const rows = [
    ...(await featurize([{ text: 'secret' }, { text: 'fine' }])),
    ...(await featurize([{ text: 'secret' }])),
  ];
  expect(rows.map(({ a }) => [value(a, 'picky'), value(a, 'words')])).toEqual([
    [Number.NaN, 1],
    [7, 1],
    [Number.NaN, 1],
  ]);
  expect(context.logged).toMatchObject([{ level: 'warn', metric: 'picky', texts: 1 }]);
  expect(JSON.stringify(context.logged)).not.toContain('secret');
});

const faulty = (fault) => {
  const code = `export default { name: 'faulty', async measure({ text }) { if (text.startsWith('bad')) { ${fault} } return 7; } };`;
  return { customMetrics: [writeLines([code], 'faulty.mjs')], limits: { metricTime: '300ms' }, workers: 1 };
};

test.each(['for (;;);', 'await new Promise(() => {});', 'process.exit(1);'])(
  'a custom metric that does `%s` loses only that value, also with batches queued behind it',
  async (fault) => {
    const { featurize, value, context } = await start(faulty(fault));
    const batches = [['one', 'bad', 'two'], ['three']].map((texts) => texts.map((text) => ({ text })));
    const rows = (await Promise.all(batches.map(featurize))).flat();
    expect(rows.map(({ a }) => value(a, 'faulty'))).toEqual([7, Number.NaN, 7, 7]);
    expect(rows.map(({ a }) => value(a, 'words'))).toEqual([1, 1, 1, 1]);
    expect(context.logged).toMatchObject([{ level: 'warn', metric: 'faulty' }]);
  },
);

test('a custom metric that always hangs is paused, so a batch does not wait once per text', async () => {
  const { featurize, value, context } = await start(faulty('for (;;);'));
  const rows = await featurize(Array.from({ length: 500 }, (_, i) => ({ text: `bad ${i}` })));
  expect(rows.map(({ a }) => [value(a, 'faulty'), value(a, 'words')])).toEqual(
    Array(500).fill([Number.NaN, 2]),
  );
  expect(context.logged).toHaveLength(3);
});

test("an error from a custom metric's unawaited promise is reported, and costs no value", async () => {
  const { featurize, value, context } = await start(
    faulty('Promise.reject(Error(text)); await new Promise(setImmediate);'),
  );
  expect(value((await featurize([{ text: 'bad' }]))[0].a, 'faulty')).toBe(7);
  expect(context.logged).toMatchObject([{ level: 'warn', strayErrors: 1 }]);
});

test('a worker that dies of anything else fails its batch with no code, and is replaced', async () => {
  // The worker exits as it hands over this batch's results, outside any call of the metric.
  const { featurize, value } = await start(
    faulty("(await import('node:worker_threads')).parentPort.postMessage = () => process.exit(1);"),
  );
  const [failed, next] = await Promise.allSettled([
    featurize([{ text: 'bad' }]),
    featurize([{ text: 'fine' }]),
  ]);
  expect([failed.reason.message, failed.reason.code]).toEqual(['A featurize worker has exited.', undefined]);
  expect(value(next.value[0].a, 'faulty')).toBe(7);
});

test('a missing encoder is reported on opening, with its code', async () => {
  await expect(start({ profile: 'standard', encoder: { model: scratch() } })).rejects.toMatchObject({
    code: 'encoder-unavailable',
    message: expect.stringContaining('--profile fast'),
  });
});

describe.skipIf(await lacksEncoder())('on standard', () => {
  test('each distinct text is embedded once, and the log names the runtime', async () => {
    const { featurize, operator, context, value } = await start({ profile: 'standard', workers: 2 });
    const record = (text) => ({ source: SOURCE, references: ['Fog.'], a: { text }, b: { text: 'Fog.' } });
    const [[row]] = await Promise.all([
      featurize([record('Late.'), record('Refunds.')]),
      featurize([record('Late.')]),
    ]);
    expect(operator.usage.windows).toBe(4);
    expect(value(row.b, 'reference_cosine')).toBeCloseTo(1, 5);
    expect(context.logged).toMatchObject([{ runtime: expect.stringMatching(/^onnxruntime-/) }]);
  });

  test('a worker with an encoder is replaced too', async () => {
    const { featurize, value } = await start({ profile: 'standard', ...faulty('for (;;);') });
    const [{ a }] = await featurize([{ text: 'bad', references: ['bad'] }]);
    expect([value(a, 'faulty'), value(a, 'reference_cosine')]).toEqual([Number.NaN, expect.closeTo(1, 5)]);
  });

  test('closing in the middle of the work drops the rest, and the process lives', async () => {
    const { operator, clean } = await start({ profile: 'standard' });
    const batch = await clean(
      Array.from({ length: 500 }, (_, i) => ({ source: `${i} ${SOURCE}`, text: 'Fog.' })),
    );
    const outcome = expect(operator.process(batch)).rejects.toThrow('closed with work under way');
    await operator.close();
    await outcome;
  });
});

describe('the router', () => {
  test('uses another worker only when all are busy, and a source stays with its own', () => {
    const router = new Router(2, 100);
    const routes = [1, 2, 3, 4, 5, 1, 3].map((source) => router.route(source, 50, 10));
    expect(routes.map(({ worker }) => worker)).toEqual([0, 0, 1, 1, 0, 0, 1]);
    expect(routes.map(({ cost }) => cost)).toEqual([60, 60, 60, 60, 60, 10, 10]);
    for (const route of routes.filter(({ worker }) => worker === 1)) router.release(route);
    expect(router.route(6, 50, 10).worker).toBe(1);
  });

  test('shares out a source that has all the traffic', () => {
    const router = new Router(2, 100);
    const workers = Array.from({ length: 1000 }, () => router.route(1, 10, 10).worker);
    expect(workers.filter((worker) => worker === 1).length).toBeGreaterThan(400);
  });
});
