import { setTimeout as sleep } from 'node:timers/promises';
import { digest } from '../../operators/clean/hash.ts';
import type { Found } from './frame.ts';

export type Identified = Found & { positionId: string };

const PREFIX_RECORDS = 1000;
const PREFIX_CHARACTERS = 8_000_000;

/** Long enough for a file to start arriving over a network, and short enough for `tail -f`. */
export const PIPE_WAIT = 5000;

/** The batches, with one null among them if they still go on `wait` milliseconds after the first record. */
async function* withDeadline(batches: AsyncIterable<Found[]>, wait: number): AsyncGenerator<Found[] | null> {
  const iterator = batches[Symbol.asyncIterator]();
  let deadline: Promise<null> | undefined;
  for (;;) {
    const next = iterator.next();
    const isLate = deadline !== undefined && (await Promise.race([next, deadline])) === null;
    if (isLate) yield null;
    const { done, value } = await next;
    if (done) return;
    if (value.length > 0) deadline ??= sleep(wait, null, { ref: false });
    yield value;
    if (isLate) return yield* { [Symbol.asyncIterator]: () => iterator };
  }
}

/**
 * Gives each record of one file an id from its number and the file's content: everything up to the
 * record, and the file's first records, which tell apart files that start alike. That takes one pass,
 * so a pipe, a gzipped copy and a log that has since grown all give the same ids. Ids sort in file order.
 * A stream that has not given those first records `wait` milliseconds after it began is live: its ids do without them.
 */
export async function* withPositionIds(
  batches: AsyncIterable<Found[]>,
  wait?: number,
  onLive?: () => void,
): AsyncGenerator<Identified[]> {
  // The second chain of hashes is of the records that 0.1.0 left unread, which its ids do not depend on.
  let [content, unread] = ['', ''];
  let count = 0;
  const absorb = ({ json, wasUnread }: Found): void => {
    content = digest(wasUnread ? content : content + json);
    if (wasUnread) unread = digest(unread + content + json);
  };
  const identify = (found: Found): Identified => {
    absorb(found);
    const { json, fault, line, wasUnread } = found;
    const hash = (wasUnread ? unread : content).slice(0, 16);
    return { json, fault, line, positionId: `${String(++count).padStart(9, '0')}-${hash}` };
  };
  const held: Found[] = [];
  let characters = 0;
  let inPrefix = wait !== 0;
  for await (const batch of wait ? withDeadline(batches, wait) : batches) {
    if (batch === null && inPrefix) {
      [inPrefix, content, unread] = [false, '', ''];
      onLive?.();
    }
    for (const found of batch ?? []) {
      held.push(found);
      if (!inPrefix) continue;
      absorb(found);
      characters += found.wasUnread ? 0 : found.json.length;
      inPrefix = held.length < PREFIX_RECORDS && characters < PREFIX_CHARACTERS;
    }
    if (!inPrefix) yield held.splice(0).map(identify);
  }
  yield held.map(identify);
}
