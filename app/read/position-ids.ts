import { digest } from '../../operators/clean/rows.ts';
import type { Found } from './frame.ts';

type Identified = Found & { positionId: string };

const PREFIX_RECORDS = 1000;
const PREFIX_CHARACTERS = 8_000_000;

/**
 * Gives each record of one file an id from its number and the file's content: everything up to the
 * record, and the file's first records, which tell apart files that start alike. That takes one pass,
 * so a pipe, a gzipped copy and a log that has since grown all give the same ids. Ids sort in file order.
 * With `live`, records are not held back until those first ones are read.
 */
export async function* withPositionIds(
  batches: AsyncIterable<Found[]>,
  live: boolean,
): AsyncGenerator<Identified[]> {
  let content = '';
  let count = 0;
  const identify = ({ json, fault, line }: Found): Identified => {
    content = digest(content + json);
    return { json, fault, line, positionId: `${String(++count).padStart(9, '0')}-${content.slice(0, 16)}` };
  };
  const held: Found[] = [];
  let characters = 0;
  let inPrefix = !live;
  for await (const batch of batches) {
    for (const found of batch) {
      held.push(found);
      if (!inPrefix) continue;
      content = digest(content + found.json);
      characters += found.json.length;
      inPrefix = held.length < PREFIX_RECORDS && characters < PREFIX_CHARACTERS;
    }
    if (!inPrefix) yield held.splice(0).map(identify);
  }
  yield held.map(identify);
}
