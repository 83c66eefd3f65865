import fc from 'fast-check';
import { expect, test } from 'vitest';
import { feedbackLayout } from '../../schemas/arrow/layouts.ts';
import { PlumblineError } from '../../schemas/errors/index.ts';
import { comparison, drive, output } from '../support/driver.ts';

/** The node's operator does its work, and then throws if the input had a record whose id begins with `bad`. */
const failing = (name, error) => (topology) => {
  const node = topology.nodes.find((one) => one.name === name);
  const { open } = node;
  node.open = async (context) => {
    const operator = await open(context);
    const process = operator.process.bind(operator);
    operator.process = async (input, offset) => {
      const result = await process(input, offset);
      const ids = node.reads.flatMap((topic) => feedbackLayout.select(input[topic], 'id'));
      if (ids.some(({ id }) => id.startsWith('bad') && !id.includes('|'))) throw error;
      return result;
    };
    return operator;
  };
  return topology;
};

test.each(['featurize', 'pair', 'score', 'retrain'])(
  'a record on which %s fails is set aside, and the rest count once',
  async (name) => {
    const property = fc.asyncProperty(
      fc.array(fc.boolean(), { minLength: 3, maxLength: 8 }),
      async (areBad) => {
        const run = await drive({}, { replay: false, change: failing(name, new TypeError('xylophone')) });
        const records = areBad.map((isBad, i) =>
          comparison(`${isBad ? 'bad' : 'good'}${i}`, { choice: 'a' }),
        );
        await run.send([output('x'), ...records, output('y'), { about: 'x', thumb: 'up' }]);
        const bad = areBad.flatMap((isBad, i) => (isBad ? i + 2 : []));
        expect(run.rejected.map(({ line, code }) => [line, code])).toEqual(
          bad.map((line) => [line, 'set-aside']),
        );
        expect(run.summary()).toMatchObject({
          records: { read: areBad.length + 3, rejected: bad.length, duplicate: 0 },
          votes: { joined: areBad.length - bad.length },
          opinions: { joined: 1 },
        });
        expect(run.scored.map(({ id }) => id)).toContain('x|y');
        expect(JSON.stringify([run.logged, run.rejected])).not.toContain('xylophone');
        await run.close();
      },
    );
    await fc.assert(property, { numRuns: 3 });
  },
);

test('a failure of the surroundings sets nothing aside', async () => {
  const run = await drive(
    {},
    { replay: false, change: failing('score', new PlumblineError('store-write', 'Full.')) },
  );
  await expect(run.send([comparison('bad')])).rejects.toMatchObject({ code: 'store-write' });
  expect(run.rejected).toEqual([]);
});

test('an operator that fails on everything stops, and does not empty the backlog', async () => {
  const run = await drive({}, { replay: false, change: failing('score', new TypeError('Broken.')) });
  await run.send(Array.from({ length: 1000 }, (_, i) => comparison(`bad${i}`)));
  await expect(run.send([comparison('bad')])).rejects.toThrow('Broken.');
});
