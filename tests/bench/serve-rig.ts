// A fresh server with a way to feed it and to watch it, for the parts of serve.ts. Reads /proc, so Linux only.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { simulateTraffic } from '../../app/demo/traffic.ts';
import { parseConfig } from '../../schemas/config/parse.ts';
import { openSender } from '../../topologies/kafka/sender.ts';
import { startServer } from '../services/server.ts';

const POOL = 20_000;
let pool: string[] | undefined;

/** Simulated records without end. Making them would compete for the cores, so a pool goes round under new ids. */
export function traffic(): (count: number) => string[] {
  pool ??= Array.from(simulateTraffic({ count: POOL, start: null }), (record) =>
    JSON.stringify(record).replace(/"(id|request|about)":"/g, '$&\0'),
  );
  let sent = 0;
  return (count) =>
    Array.from({ length: count }, () => pool[sent % POOL].replaceAll('\0', `${Math.floor(sent++ / POOL)}-`));
}

export function quantile(values: number[], q: number): number {
  return values.toSorted((x, y) => x - y)[Math.min(values.length - 1, Math.floor(q * values.length))];
}

function megabytes(pid: number | string, field: string): number {
  try {
    return Number(readFileSync(`/proc/${pid}/status`, 'utf8').match(`${field}:\\s+(\\d+)`)?.[1] ?? 0) / 1024;
  } catch {
    return 0;
  }
}

/** Embedded without `brokers`. */
export async function openRig(brokers: string | undefined, settings: Record<string, unknown> = {}) {
  const data = mkdtempSync(join(tmpdir(), 'plumbline-bench-'));
  const prefix = `bench-${Date.now()}`;
  const kafka = brokers ? { 'kafka.brokers': brokers, 'kafka.prefix': prefix } : {};
  const server = await startServer({ 'serve.data': data, ...kafka, ...settings });
  const sender =
    brokers && (await openSender(parseConfig({ kafka: { brokers: brokers.split(','), prefix } })));
  const refitters = () =>
    readFileSync(`/proc/${server.pid}/task/${server.pid}/children`, 'utf8').split(' ').filter(Boolean);

  const rig = {
    name: brokers ? 'kafka' : 'embedded',
    prefix,
    isRefitting: () => refitters().length > 0,
    /** Megabytes resident: in the server, there without mapped files such as the store, in the refit, and in both. */
    memory() {
      const resident = megabytes(server.pid, 'VmRSS');
      const refit = refitters().reduce((sum, pid) => sum + megabytes(pid, 'VmRSS'), 0);
      return { resident, anonymous: megabytes(server.pid, 'RssAnon'), refit, together: resident + refit };
    },
    /** False if the server pushed back. */
    async offer(lines: string[]) {
      if (sender) return sender.send(lines).then(() => true);
      const reply = await server.fetch('/v1/records', { method: 'POST', body: lines.join('\n') });
      const text = await reply.text();
      if (!reply.ok && reply.status !== 429) throw new Error(text);
      return reply.ok;
    },
    async send(lines: string[]) {
      while (!(await rig.offer(lines))) await pause(200);
    },
    async scrape() {
      const start = performance.now();
      const text = await server.metrics();
      const ms = performance.now() - start;
      const sum = (name) =>
        [...text.matchAll(new RegExp(`^plumbline_${name}\\{.*\\} (\\S+)$`, 'gm'))].reduce(
          (total, [, value]) => total + Number(value),
          0,
        );
      return { ms, stored: sum('records_total'), lag: sum('operator_lag') };
    },
    async stored(count: number) {
      while ((await rig.scrape()).stored < count) await pause(200);
    },
    /** Records a second, from the first one sent until the store has the last. */
    async rate(lines: string[], before = 0) {
      const start = performance.now();
      for (let at = 0; at < lines.length; at += 500) await rig.send(lines.slice(at, at + 500));
      await rig.stored(before + lines.length);
      return lines.length / ((performance.now() - start) / 1000);
    },
    async close() {
      if (sender) await sender.close();
      await server.stop();
      rmSync(data, { recursive: true });
    },
  };
  return rig;
}
