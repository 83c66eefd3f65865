import { expect, it } from 'vitest';
import { cleanOne } from './cleaning.ts';

it('reads a finish reason on an output or a side, under the names that providers use', async () => {
  expect((await cleanOne({ text: 'Rain', finish_reason: 'length' })).a.finishReason).toBe('length');
  expect((await cleanOne({ text: 'Rain', finishReason: ['stop'] })).a.finishReason).toBe('stop');
  const { a, b } = await cleanOne({ a: { text: 'Rain', stop_reason: 'max_tokens' }, b: 'Snow' });
  expect([a.finishReason, b.finishReason]).toEqual(['max_tokens', null]);
});

it.each(['length', 7, { type: 'stop' }, [], ''])('the finish reason %j changes no hash', async (reason) => {
  for (const record of [{ text: 'Rain' }, { a: 'Rain', b: 'Snow' }, { about: 'o1', thumb: 'up' }]) {
    const { hash } = await cleanOne(record);
    for (const key of ['finish_reason', 'finish_reason_a'])
      expect((await cleanOne({ ...record, [key]: reason })).hash).toBe(hash);
  }
});
