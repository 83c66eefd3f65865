import { closeSync, openSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { rejectionsIn, type TaskEvent } from '../../operators/events.ts';
import { scoredLine } from '../../operators/score/scored-line.ts';
import type { MeasuredRow, MetricId, Side } from '../../schemas/rows.ts';

const ROW_FILES = ['metrics.jsonl', 'scored.jsonl', 'rejected.jsonl'] as const;

function numberJson(value: number): string {
  return Number.isFinite(value) ? String(value) : 'null';
}

interface RowFiles {
  write(events: readonly TaskEvent[]): void;
  close(): void;
}

/** The files that have a line per text, pair or rejection, written as the rows pass. */
export function openRowFiles(folder: string, metrics: readonly MetricId[]): RowFiles {
  const files = ROW_FILES.map((name) => openSync(join(folder, name), 'w'));
  const keys = metrics.map(({ name }, m) => `${m === 0 ? '' : ','}${JSON.stringify(name)}:`);

  function write(events: readonly TaskEvent[]): void {
    const scored = events.flatMap((event) => (event.type === 'record' ? event.scored : []));
    let [texts, pairs, rejections] = ['', '', ''];
    for (const row of scored) {
      if (row.kind === 'output') texts += textLine(row, '', row.a);
      if (row.kind === 'comparison' && row.b) {
        texts += textLine(row, '"side":"a",', row.a) + textLine(row, '"side":"b",', row.b);
      }
      if (row.b) pairs += `${JSON.stringify(scoredLine(row))}\n`;
    }
    for (const { origin, line, code, reason } of rejectionsIn(events)) {
      rejections += `${JSON.stringify({ file: origin, line, code, reason })}\n`;
    }
    for (const [i, lines] of [texts, pairs, rejections].entries()) writeFileSync(files[i], lines);
  }

  /** Joined by hand: building an object per text only to serialize it would cost several times as much. */
  function textLine(row: MeasuredRow, side: string, { system, quality, values, scores }: Side): string {
    const { id, request, language } = row;
    const time = row.stamped ? null : new Date(row.time);
    const about = { request, time, language, tags: Object.fromEntries(row.tags), system };
    let metrics = '';
    for (let m = 0; m < values.length; m++) metrics += keys[m] + numberJson(values[m]);
    for (const [name, value] of scores) metrics += `,${JSON.stringify(name)}:${value}`;
    const head = `"id":${JSON.stringify(id)},${side}${JSON.stringify(about).slice(1, -1)}`;
    return `{${head},"quality":${numberJson(quality)},"metrics":{${metrics}}}\n`;
  }

  return { write, close: () => files.forEach(closeSync) };
}
