import { onTestFinished } from 'vitest';
import { rawLayout } from '../../schemas/arrow/layouts.ts';
import { openPipeline } from '../../topologies/pipeline.ts';
import { scratch } from './cli.ts';
import { testContext } from './context.ts';

export function rawRows(records, { from = 0, origin = 'test', received = Number.NaN } = {}) {
  return records.map((record, i) => {
    const sequence = from + i;
    const json = typeof record === 'string' ? record : JSON.stringify(record);
    return {
      origin,
      line: sequence + 1,
      sequence,
      json,
      positionId: `${origin}-${sequence}`,
      received,
      fault: null,
    };
  });
}

/** The production graph with no broker and a manual clock. It closes when the test ends. */
export async function drive(
  settings = {},
  { replay = true, folder = scratch(), from = 0, metrics = (all) => all } = {},
) {
  const base = await testContext(settings, { replay });
  const context = { ...base, metrics: metrics(base.metrics) };
  const seen = { scored: [], rejected: [], published: [] };
  const pipeline = await openPipeline(context, folder, {
    admitted(scored, rejected) {
      seen.scored.push(...scored);
      seen.rejected.push(...rejected);
    },
    published: (batches) => void seen.published.push(batches),
  });
  let closing = null;
  const close = () => {
    closing ??= pipeline.close();
    return closing;
  };
  onTestFinished(close);
  let next = from;
  return {
    ...seen,
    pipeline,
    folder,
    close,
    clock: context.clock,
    logged: context.logged,
    summary: () => pipeline.retrainer.summary(),
    votes: () => [...pipeline.retrainer.pairs()].flatMap(({ votes }) => votes),
    /** `at` delivers the records again at an earlier position. */
    async send(records, at = next) {
      const received = replay ? Number.NaN : context.now();
      next = Math.max(next, at + records.length);
      await pipeline.push({ records: rawLayout.batch(rawRows(records, { from: at, received })) });
    },
  };
}

export const SOURCE = 'The ferry to the island is late because of thick fog. It will leave at noon.';

export function comparison(id, more = {}) {
  return {
    id,
    source: SOURCE,
    a: { text: 'Fog delays the ferry until noon.' },
    b: { text: 'A boat.' },
    ...more,
  };
}

export function output(id, more = {}) {
  return {
    id,
    request: 'r',
    source: SOURCE,
    text: `The ferry is late, says ${id}.`,
    system: `system-${id}`,
    ...more,
  };
}
