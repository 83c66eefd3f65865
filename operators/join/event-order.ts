import { hash32 } from '../../lib/statistics/hash.ts';
import type { Position } from '../../schemas/rows.ts';

/** Orders feedback by its time, and then by its position. */
export type EventOrder = [time: number, sequence: number, origin: number];

/** Per name, the latest value and its order. */
export type Latest<T> = Map<string, [value: T, ...EventOrder]>;

export function orderOf({ time, sequence, origin }: Position & { time: number }): EventOrder {
  return [time, sequence, hash32(origin)];
}

export function isLater(x: EventOrder, y: EventOrder): boolean {
  return (x[0] - y[0] || x[1] - y[1] || x[2] - y[2]) > 0;
}

/** Last write wins. Returns whether this one did. */
export function writeIfLater<T>(latest: Latest<T>, name: string, value: T, order: EventOrder): boolean {
  const held = latest.get(name);
  if (held && !isLater(order, held.slice(1) as EventOrder)) return false;
  latest.set(name, [value, ...order]);
  return true;
}
