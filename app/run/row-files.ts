import { closeSync, openSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { rejectionsIn, type TaskEvent } from '../../operators/events.ts';
import { scoredLine } from '../../operators/score/scored-line.ts';
import type { MetricId, RejectedRow, Side } from '../../schemas/rows.ts';

const ROW_FILES = ['metrics.jsonl', 'scored.jsonl', 'rejected.jsonl'] as const;

function numberJson(value: number): string {
  return Number.isFinite(value) ? String(value) : 'null';
}

/** The files that have a line per text, pair or rejection, written as the rows pass. */
export class RowFiles {
  /** The first rejection, to quote when the input has no usable record. */
  firstRejection: RejectedRow | undefined;
  readonly #files: number[];
  readonly #keys: string[];

  constructor(folder: string, metrics: readonly MetricId[]) {
    this.#files = ROW_FILES.map((name) => openSync(join(folder, name), 'w'));
    this.#keys = metrics.map(({ name }, m) => `${m === 0 ? '' : ','}${JSON.stringify(name)}:`);
  }

  write(events: readonly TaskEvent[]): void {
    const scored = events.flatMap((event) => (event.type === 'record' ? event.scored : []));
    const rejected = rejectionsIn(events);
    let [texts, pairs, rejections] = ['', '', ''];
    for (const row of scored) {
      if (row.kind === 'output') texts += this.#textLine(row.id, '', row.a);
      if (row.kind === 'comparison' && row.b) {
        texts += this.#textLine(row.id, '"side":"a",', row.a) + this.#textLine(row.id, '"side":"b",', row.b);
      }
      if (row.b) pairs += `${JSON.stringify(scoredLine(row))}\n`;
    }
    for (const { origin, line, code, reason } of rejected) {
      rejections += `${JSON.stringify({ file: origin, line, code, reason })}\n`;
    }
    this.firstRejection ??= rejected[0];
    for (const [i, lines] of [texts, pairs, rejections].entries()) writeFileSync(this.#files[i], lines);
  }

  close(): void {
    for (const file of this.#files) closeSync(file);
  }

  /** Joined by hand: building an object per text only to serialize it would cost several times as much. */
  #textLine(id: string, side: string, { system, quality, values, scores }: Side): string {
    let metrics = '';
    for (let m = 0; m < values.length; m++) metrics += this.#keys[m] + numberJson(values[m]);
    for (const [name, value] of scores) metrics += `,${JSON.stringify(name)}:${value}`;
    const head = `"id":${JSON.stringify(id)},${side}"system":${JSON.stringify(system)}`;
    return `{${head},"quality":${numberJson(quality)},"metrics":{${metrics}}}\n`;
  }
}
