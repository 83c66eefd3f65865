import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { simulateTraffic } from '../../app/demo/traffic.ts';
import { Clock } from '../../lib/clock.ts';
import { StateStore } from '../../lib/state/state-store.ts';
import { parseConfig } from '../../schemas/config/parse.ts';
import { comparison, DAY, drive } from '../support/driver.ts';

function watermarks(times) {
  const clock = new Clock(
    { config: parseConfig({}), replay: true, now: () => 0 },
    new StateStore(null, { durable: false }),
  );
  return times.map((time) => {
    clock.observe({ time, stamped: false });
    return clock.watermark;
  });
}

const times = fc.array(fc.integer({ min: 1, max: 1000 }), { maxLength: 200, size: 'max' });

describe('the watermark', () => {
  it('never goes back, nor past the honest records, when one in ten is dated ahead', () => {
    const property = fc.property(times, fc.nat(9), (honest, phase) => {
      const marks = watermarks(honest.map((time, i) => (i % 10 === phase ? 1e9 + i : time)));
      expect(marks).toEqual(marks.toSorted((x, y) => x - y));
      expect(Math.max(0, ...marks)).toBeLessThanOrEqual(1000);
    });
    fc.assert(property);
  });

  it('follows records that are in order within eight of them, over any gap', () => {
    const property = fc.property(times, (gaps) => {
      let sum = 0;
      const ordered = gaps.map((gap) => {
        sum += gap ** 3;
        return sum;
      });
      for (const [i, mark] of watermarks(ordered).entries())
        expect(mark).toBeGreaterThanOrEqual(ordered[i - 7] ?? 0);
    });
    fc.assert(property);
  });
});

describe.each([
  ['in a replay', true],
  ['live', false],
])('a record dated 300 days ahead, %s,', (_, replay) => {
  const start = Date.UTC(2026, 11, 1);
  const traffic = [...simulateTraffic({ count: 400, start, step: 60_000 })];
  const early = { about: 'not yet', choice: 'a', time: traffic[0].time };
  const ahead = comparison('ahead', { time: new Date(start + 300 * DAY).toISOString() });

  it.each([0, 200, 400])(
    'at place %i raises nothing, expires nothing and hides no later silence',
    async (place) => {
      const run = await drive({}, { replay });
      // In a replay the records without a time are stamped with the wrong date too.
      const untimed = replay ? Array.from({ length: 20 }, (_, i) => comparison(`untimed-${i}`)) : [];
      await run.send([early, ...traffic.slice(0, place), ahead, ...untimed, ...traffic.slice(place)]);
      await run.tick();
      expect(run.summary()).toMatchObject({ alerts: [], votes: { waiting: 1, expired: 0 } });

      if (replay) await run.send([...simulateTraffic({ seed: 2, count: 30, start: start + 3 * DAY })]);
      run.clock.time += 3 * DAY;
      await run.tick();
      const [incident] = run.summary().alerts;
      expect(incident.kind).toBe('stale');
      expect(Date.parse(incident.time)).toBeLessThan(start + 100 * DAY);
    },
  );
});

it('a replay notices an outage that only two records follow, and ignores wrong dates at its start', async () => {
  const start = Date.UTC(2026, 11, 1);
  const run = await drive();
  await run.send([...simulateTraffic({ seed: 3, count: 7, start: start + 300 * DAY })]);
  await run.send([...simulateTraffic({ count: 150, start, step: 60_000 })]);
  expect(run.summary().alerts).toEqual([]);
  await run.send([...simulateTraffic({ seed: 2, count: 2, start: start + 3 * DAY })]);
  await run.finish();
  expect(run.summary().alerts).toMatchObject([{ kind: 'stale' }]);
});
