// An operator is added by declaring it. Neither runtime has to know it.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { cleanedLayout } from '../../schemas/arrow/layouts.ts';
import { CHANGELOG } from '../../schemas/topics.ts';
import { openEmbedded } from '../../topologies/embedded/runtime.ts';
import { topologyFor } from '../../topologies/graph.ts';
import { openKafka } from '../../topologies/kafka/runtime.ts';
import { comparison } from '../services/figures.ts';
import { freshTopics, lacksBroker, useBroker } from '../services/kafka.ts';
import { TIMEOUTS, until } from '../services/server.ts';
import { scratch } from '../support/cli.ts';
import { testContext } from '../support/context.ts';

vi.setConfig(TIMEOUTS);
const broker = useBroker();

/** Counts the characters of each record's first text. `gate.open` holds up every batch until it resolves. */
function counter(gate) {
  return {
    name: 'count',
    reads: ['cleaned'],
    writes: ['counts'],
    state: { scope: 'single', changelogs: ['counts'] },
    async open({ state }) {
      const total = state.value('total', { records: 0 });
      const lengths = state.cachedTable('lengths', { changelog: 'counts' });
      return {
        async process({ cleaned, events = [] }) {
          if (cleaned) await gate.open;
          for (const { id, a } of cleanedLayout.select(cleaned, 'id', 'a')) {
            total.records += 1;
            lengths.set(id, a.text.length);
          }
          for (const { type, id } of events) if (type === 'delete') lengths.delete(id);
          return {};
        },
        async tick() {
          gate.ticks += 1;
          return {};
        },
        recognises: ({ id }) => lengths.entries.has(id),
        queries: { counted: () => ({ records: total.records, ids: lengths.entries.size }) },
      };
    },
  };
}

for (const name of ['embedded', 'kafka']) {
  describe.skipIf(name === 'kafka' && lacksBroker())(name, () => {
    it('runs a second, stateful reader of `cleaned`, and goes on scoring while that is slow', async () => {
      const data = scratch();
      const kafka =
        name === 'kafka' ? { brokers: [broker.address], prefix: freshTopics(broker)['kafka.prefix'] } : {};
      const base = await testContext({ serve: { data }, kafka, batch: { rows: 5 } }, { replay: false });
      const context = { ...base, now: Date.now };
      const gate = { open: null, ticks: 0 };
      const { nodes, topics } = topologyFor(context);
      const topology = { nodes: [...nodes, counter(gate)], topics: { ...topics, counts: CHANGELOG } };
      const failures = [];
      const listener = { follows: [], changed() {}, failed: (error) => failures.push(error) };
      const open = () =>
        name === 'kafka'
          ? openKafka(topology, topology.nodes, context, listener)
          : openEmbedded(topology, context, listener);
      let runtime = await open();
      onTestFinished(() => runtime.close());
      let sent = 0;
      const send = (count) =>
        runtime.intake.submit(
          Array.from({ length: count }, (_, line) => ({
            json: JSON.stringify(comparison(`c${sent++}`)),
            fault: null,
            line,
          })),
        );
      const scored = (count) =>
        until(async () => (await runtime.query('summary')).records.accepted === count);
      const counted = (records, ids) =>
        vi.waitFor(async () => expect(await runtime.query('counted')).toEqual({ records, ids }), 100_000);

      await send(10);
      await Promise.all([scored(10), counted(10, 10), until(() => gate.ticks > 0)]);

      let release: () => void;
      gate.open = new Promise((resolve) => {
        release = resolve;
      });
      // Many more batches than may be under way at once.
      for (let i = 0; i < 4; i++) await send(50);
      await scored(210);
      await until(() => runtime.meters.get('count').lag > 0);
      release();
      await counted(210, 210);

      await runtime.command({ type: 'delete', id: 'c3' });
      await runtime.close();
      runtime = await open();
      await send(5);
      await Promise.all([scored(215), counted(215, 214)]);
      expect(failures).toEqual([]);
      if (name === 'embedded') return;

      // With its store lost, its changelog comes back before any input is read again.
      await runtime.close();
      rmSync(join(data, 'store/count.mdb'));
      const restored = [];
      const { open: openCounter } = topology.nodes.at(-1);
      topology.nodes.at(-1).open = async (given) => {
        const operator = await openCounter(given);
        restored.push(operator.queries.counted());
        return operator;
      };
      runtime = await open();
      expect(restored).toEqual([{ records: 0, ids: 214 }]);
    });
  });
}
