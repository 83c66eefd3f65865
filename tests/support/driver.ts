import { onTestFinished } from 'vitest';
import { rejectionsIn } from '../../operators/events.ts';
import { measuredLayout, rawLayout } from '../../schemas/arrow/layouts.ts';
import { Pipeline } from '../../topologies/embedded/pipeline.ts';
import { topologyFor } from '../../topologies/graph.ts';
import { openStores } from '../../topologies/runtime.ts';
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
  {
    replay = true,
    folder = scratch(),
    from = 0,
    metrics = (all) => all,
    change = (topology) => topology,
  } = {},
) {
  const base = await testContext({ serve: { data: folder }, ...settings }, { replay });
  const context = { ...base, metrics: metrics(base.metrics) };
  const seen = { scored: [], rejected: [], paired: [], opinions: [], published: [] };
  const topology = change(topologyFor(context));
  const measured = measuredLayout(context.metrics);
  const stores = replay ? { unlock() {} } : await openStores(topology, context);
  const pipeline = await Pipeline.open(
    topology,
    context,
    stores.folder ?? folder,
    ({ events = [], ...batches }) => {
      seen.scored.push(...events.flatMap((event) => event.scored ?? []));
      for (const { opinion } of events) if (opinion) seen.opinions.push(opinion);
      seen.rejected.push(...rejectionsIn(events));
      seen.paired.push(...measured.rows(batches.paired));
      seen.published.push(batches);
    },
  ).catch((error) => {
    stores.unlock();
    throw error;
  });
  let closing = null;
  const close = () => {
    closing ??= pipeline.close().then(stores.unlock);
    return closing;
  };
  onTestFinished(close);
  let next = from;
  const task = (name) => pipeline.task(topology.nodes.find((node) => node.name === name));
  return {
    ...seen,
    pipeline,
    folder,
    close,
    clock: context.clock,
    logged: context.logged,
    task,
    summary: () => task('retrain').operator.queries.summary(),
    votes: () => [...task('retrain').operator.queries.pairs()].flatMap(({ votes }) => votes),
    command: (command) => pipeline.command(command),
    finish: () => pipeline.broadcast({ type: 'flush' }).then(() => pipeline.broadcast({ type: 'end' })),
    async tick() {
      await Promise.all(topology.nodes.map((node) => pipeline.tick(node)));
    },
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

export const DAY = 86_400_000;

/** One system's outputs for the same 300 requests, ten a day. */
export function monthOf(system, start) {
  return Array.from({ length: 300 }, (_, i) =>
    output(`${system}-${i}`, {
      system,
      request: `r${i}`,
      time: new Date(start + (i * DAY) / 10).toISOString(),
    }),
  );
}
