// A record's further ids, such as a model call's response id and span id.
import { keyOf, SEPARATOR } from '../../lib/state/table.ts';
import type { FeedbackRow, MeasuredRow } from '../../schemas/rows.ts';
import type { JoinState } from './join-state.ts';

/** Later than any record, and such that the time until then always has 16 digits. */
const FAR_FUTURE = 9e15;

export function namesOf({ id, traced }: MeasuredRow | FeedbackRow): string[] {
  return [id, ...(traced?.aliases ?? [])];
}

/** Each record has its own key, the latest first, so that an alias lasts as long as any record that has it. */
export function addAliases(state: JoinState, { id, time, traced }: MeasuredRow): void {
  for (const alias of traced?.aliases ?? []) {
    const key = keyOf('alias', alias, Math.round(FAR_FUTURE - time), id);
    state.tables.ids.put(key, ['', 0, 0, 0]);
    state.expireLater('ids', key);
  }
}

/** The id of the record that has this id or, failing that, of the latest that has this alias. */
export function resolveAlias(state: JoinState, name: string): string {
  const slot = state.slotOf(name);
  if ((slot !== undefined && state.tables.records.has(slot)) || state.isDeleted(name)) return name;
  const start = keyOf('alias', name, '');
  const [latest] = state.tables.ids.entries({ start, end: `${start}:`, limit: 1 });
  return latest?.[0].split(SEPARATOR)[3] ?? name;
}

/** The id under which version 0.1.0 stored this row, if it did. */
export function formerId(state: JoinState, kind: string, row: MeasuredRow | FeedbackRow): string | undefined {
  const hash = row.traced?.formerHash;
  return hash
    ? namesOf(row).find((name) => state.tables.ids.get(keyOf(kind, name))?.[0] === hash)
    : undefined;
}
