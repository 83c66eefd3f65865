import { afterEach, describe, expect, it, vi } from 'vitest';
import { freshTopics, lacksBroker, useBroker } from '../../../services/kafka.ts';
import { killServers, startServer, TIMEOUTS } from '../../../services/server.ts';
import { scratch } from '../../../support/cli.ts';
import { chat, event, exportOf, span } from './exports.ts';

vi.setConfig(TIMEOUTS);
afterEach(killServers);

describe.skipIf(lacksBroker())('traces on Kafka', () => {
  const broker = useBroker();

  it('joins an evaluation to a call that another process held until its shutdown', async () => {
    const settings = { ...freshTopics(broker), workers: 1, 'traces.wait': '1h' };
    const main = await startServer({ ...settings, 'serve.data': scratch() });
    const other = await startServer({ ...settings, 'serve.data': scratch(), 'serve.operators': 'clean' });
    const score = { 'gen_ai.evaluation.name': 'judge', 'gen_ai.evaluation.score.value': 1 };
    await other.call('/v1/traces', exportOf([span(1, 2, chat())])[1]);
    await main.call('/v1/logs', exportOf([event(1, 'gen_ai.evaluation.result', score)])[1]);
    expect(await other.stop()).toBe(0);
    expect((await main.read(2)).lateScores).toMatchObject({ joined: 1, waiting: 0 });
  });
});
