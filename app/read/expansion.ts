import { UnmatchedPaths } from '../../operators/clean/unmatched-paths.ts';
import type { Config } from '../../schemas/config/index.ts';
import type { RawRow } from '../../schemas/rows.ts';
import { CHUNK_BYTES } from './bytes.ts';
import { Expander } from './expander.ts';
import type { Identified } from './position-ids.ts';

interface Expansion {
  /** The records of one file's rows. `columns` are added to each. */
  expanded(
    rows: AsyncIterable<Identified[]>,
    origin: string,
    columns?: Record<string, string>,
  ): AsyncGenerator<RawRow[]>;
  /** Reports the mapping's paths that no record had. */
  finish(): void;
}

/** Numbers the records of all of one command's input. */
export function openExpansion(config: Config, notice: (message: string) => void = () => {}): Expansion {
  const expander = new Expander(config);
  const paths = new UnmatchedPaths(config);
  let sequence = 0;
  return {
    async *expanded(rows, origin, columns): AsyncGenerator<RawRow[]> {
      for await (const batch of rows) {
        let [records, size]: [RawRow[], number] = [[], 0];
        for (const row of batch) {
          let item = 0;
          for (const { json, fault } of expander.expand(row, columns)) {
            paths.see(json);
            const positionId =
              item++ === 0 ? row.positionId : `${row.positionId}-${String(item).padStart(7, '0')}`;
            records.push({
              origin,
              line: row.line,
              sequence: sequence++,
              json,
              positionId,
              received: Number.NaN,
              fault,
              traced: null,
            });
            size += json.length;
            if (size < 4 * CHUNK_BYTES) continue;
            yield records;
            [records, size] = [[], 0];
          }
        }
        if (records.length > 0) yield records;
      }
    },
    finish(): void {
      paths.report(notice);
      if (config.input.each !== undefined && !expander.hasMatchedEach)
        notice(`The path "${config.input.each}" in input.each matches no row.`);
    },
  };
}
