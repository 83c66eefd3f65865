import fc from 'fast-check';
import { expect, it } from 'vitest';
import { fromIpc } from '../../../schemas/arrow/ipc.ts';
import { measuredLayout } from '../../../schemas/arrow/layouts.ts';
import { topicsFor } from '../../../schemas/topics.ts';
import { MessageFormat } from '../../../topologies/kafka/messages.ts';
import { produce, REQUEST_BYTES } from '../../../topologies/kafka/produce.ts';
import { testContext } from '../../support/context.ts';

const context = await testContext();
const layout = measuredLayout(context.metrics);
const format = new MessageFormat({ topics: topicsFor(context.metrics) }, context);
const none = new Map();
const a = {
  system: null,
  scores: none,
  ratings: none,
  isReference: false,
  values: new Float64Array(context.metrics.length),
};
const blank = {
  hash: '',
  language: 'en',
  sourceKind: '',
  sourceHash: '',
  dropped: [],
  rivalHash: '',
  origin: '',
  tags: none,
  verdicts: none,
  outputs: [],
  reasons: [],
  a,
  b: null,
  rater: null,
  choice: null,
  thumb: null,
  model: null,
};

it('a large batch is split in order, and never between an output and its pairs', () => {
  const groups = fc.array(fc.integer({ min: 0, max: 12 }), { minLength: 1, maxLength: 8 });
  fc.assert(
    fc.property(groups, (pairCounts) => {
      const kinds = pairCounts.flatMap((pairs) => ['output', ...Array(pairs).fill('pair')]);
      const rows = kinds.map((kind, i) => ({ ...blank, kind, id: String(i), request: 'r'.repeat(100_000) }));
      const messages = format.encode('paired', layout.batch(rows));
      const parts = messages.map(({ value }) => layout.rows(fromIpc(value)));
      expect(parts.flat().map(({ id }) => id)).toEqual(rows.map(({ id }) => id));
      for (const [i, part] of parts.entries()) {
        expect(part[0].kind).toBe('output');
        const canSplit = part.filter(({ kind }) => kind === 'output').length > 1;
        if (canSplit) expect(messages[i].value.length).toBeLessThanOrEqual(REQUEST_BYTES);
      }
    }),
    { numRuns: 20 },
  );
});

it('messages go in order, in requests that are over the limit only for a single message', async () => {
  const sizes = fc.array(fc.integer({ min: 0, max: 1_200_000 }), { maxLength: 12 });
  await fc.assert(
    fc.asyncProperty(sizes, async (bytes) => {
      const requests = [];
      const producer = {
        async send({ messages }) {
          requests.push(messages.map(({ value }) => value.length));
          return [];
        },
      };
      await produce(
        producer,
        'topic',
        bytes.map((size) => ({ value: Buffer.allocUnsafe(size) })),
      );
      expect(requests.flat()).toEqual(bytes);
      for (const request of requests.filter(({ length }) => length > 1))
        expect(request.reduce((sum, size) => sum + size)).toBeLessThanOrEqual(REQUEST_BYTES);
    }),
    { numRuns: 30 },
  );
});

it("a later release's message stops the operator, and is not skipped", () => {
  const messages = [
    { offset: '0', value: Buffer.from('?'), headers: { 'plumbline.format': Buffer.from('99') } },
  ];
  expect(() => format.decode([{ topic: 'scored', stream: 'scored/0', messages }])).toThrow(/format 99/);
});
