import { once } from 'node:events';
import { conformSource } from '../../operators/clean/conform.ts';
import { digest } from '../../operators/clean/hash.ts';
import { settleLanguage } from '../../operators/clean/language.ts';
import { Refusal } from '../../operators/clean/refusal.ts';
import { cleanedRow } from '../../operators/clean/rows.ts';
import { reportOnce } from '../../operators/clean/unused-fields.ts';
import type { Config } from '../../schemas/config/index.ts';
import type { ErrorCode } from '../../schemas/errors/index.ts';
import type { CleanedRow, Position } from '../../schemas/rows.ts';
import { readRecords } from '../read/index.ts';
import { PIPE_WAIT } from '../read/position-ids.ts';

export function printNotice(message: string): void {
  console.error(`plumbline: ${message}`);
}

export function printSkipped({ origin, line }: Position, code: string, reason: string): void {
  printNotice(`${origin}:${line} is skipped. ${reason} [${code}]`);
}

/** Waits for a slow reader, so that output does not pile up in memory. */
export async function writeRecord(record: object): Promise<void> {
  if (!process.stdout.write(`${JSON.stringify(record)}\n`)) await once(process.stdout, 'drain');
}

/**
 * The records that have a source. Of the outputs and comparisons that answer one prompt, only the first is
 * yielded. Feedback is ignored; any other unusable record is reported.
 */
export async function* readSources(files: readonly string[], config: Config): AsyncGenerator<CleanedRow> {
  const unused = reportOnce((_, message) => printNotice(message));
  const answered = new Set<string>();
  for await (const rows of readRecords(files, config, { notice: printNotice, pipeWait: PIPE_WAIT })) {
    for (const raw of rows) {
      try {
        if (raw.fault) throw new Refusal(raw.fault.code as ErrorCode, raw.fault.reason);
        const { hasText, ...reading } = conformSource(raw.json, config, unused);
        if ('about' in reading.record) continue;
        const row = cleanedRow(reading, raw, 0, config.language);
        if (!row.prompt.source.some((document) => /[\p{L}\p{N}]/u.test(document))) {
          throw new Refusal('no-source', 'The record has no source, or one with no words.');
        }
        await settleLanguage(row);
        const key = hasText ? digest(JSON.stringify([row.request, row.prompt])) : null;
        if (key === null || !answered.has(key)) yield row;
        if (key !== null) answered.add(key);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        printSkipped(raw, error.code, error.reason);
      }
    }
  }
}
