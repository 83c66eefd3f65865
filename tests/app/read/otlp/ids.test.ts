import { afterEach, expect, it, vi } from 'vitest';
import { killServers, startServer, TIMEOUTS } from '../../../services/server.ts';
import { scratch } from '../../../support/cli.ts';
import { chat, event, exportOf, SOURCE, span, spanId, TEXT, TIME } from './exports.ts';

vi.setConfig(TIMEOUTS);
afterEach(killServers);

async function serve(folder = scratch()) {
  const server = await startServer({ 'serve.data': folder, workers: 1 });
  const send = (...items) => {
    const [signal, body] = exportOf(items);
    return server.call(`/v1/${signal}`, body);
  };
  return { ...server, send };
}

const call = (n, system) => span(n, 0, { ...chat(), 'plumbline.system': system });
const evaluation = (n, value, more = {}) =>
  event(n, 'gen_ai.evaluation.result', {
    'gen_ai.evaluation.name': 'judge',
    'gen_ai.evaluation.score.value': value,
    ...more,
  });
const judged = ({ traffic }) =>
  Object.fromEntries(Object.entries(traffic).map(([system, { means }]) => [system, means.judge?.mean]));

it('joins evaluations to their spans across a crash, in either order, though all share a response id', async () => {
  const folder = scratch();
  const first = await serve(folder);
  await first.send(call(1, 'one'));
  await first.send(evaluation(2, 0.5));
  await first.kill();
  const server = await serve(folder);
  await server.send(evaluation(3, 0.75, { 'gen_ai.response.id': 'r' }));
  expect(await server.send(call(2, 'two'), call(3, 'three'), call(4, 'four'))).toEqual({});
  await server.send(evaluation(1, 0.25));
  const summary = await server.read(7);
  expect(summary).toMatchObject({
    records: { accepted: 7, rejected: 0 },
    lateScores: { joined: 3, waiting: 0 },
  });
  expect(judged(summary)).toEqual({ one: 0.25, two: 0.5, three: 0.75, four: undefined });
});

it('takes a response id for the latest call that has it, in feedback and in a deletion', async () => {
  const server = await serve();
  await server.send(call(2, 'later'), call(1, 'earlier'));
  const time = TIME + 5000;
  await server.post([
    { about: 'r', scores: { judge: 1 }, time },
    { about: ['r', spanId(1)], choice: 'a', time },
    { about: ['r', spanId(2)], choice: 'a', time },
  ]);
  const summary = await server.read(5);
  expect(judged(summary)).toEqual({ later: 1, earlier: undefined });
  expect(summary).toMatchObject({ votes: { joined: 1 }, rejections: { 'feedback-mismatch': 1 } });
  await server.call('/v1/admin/delete', JSON.stringify({ id: 'r' }));
  expect((await server.summary()).votes.joined).toBe(0);
});

it('knows a call that 0.1.0 stored, though it now reads more of it', async () => {
  const server = await serve();
  // The records that 0.1.0 made of the first two calls below.
  const stored = (id, n) => ({ id, time: TIME + 1000 * n, source: SOURCE, text: TEXT, system: 'v2' });
  await server.post([stored('r', 1), stored('mine', 2)]);
  const parent = span(9, 0, { 'plumbline.system': 'new' });
  const calls = [span(1, 9, chat()), span(2, 9, { ...chat(), 'plumbline.id': 'mine' }), span(3, 9, chat())];
  expect(await server.send(...calls, parent)).toEqual({});
  await server.send(evaluation(1, 0.5));
  const summary = await server.read(6);
  expect(summary.records).toMatchObject({ accepted: 4, duplicate: 2, rejected: 0 });
  expect(judged(summary)).toEqual({ v2: 0.5, new: undefined });
});
