// Rows that hold several records.
import { conversationIn } from '../../operators/clean/chat.ts';
import { entriesIn } from '../../operators/clean/conform.ts';
import { type Entry, fieldValue } from '../../operators/clean/entries.ts';
import { normalizeName } from '../../operators/clean/field-names.ts';
import { digest } from '../../operators/clean/hash.ts';
import { type Fields, isFields, structureIn } from '../../operators/clean/json.ts';
import { matchPath } from '../../operators/clean/mapping.ts';
import { NOTES } from '../../operators/clean/notes.ts';
import { fromControl, fromTaskData } from '../../operators/clean/tool-exports.ts';
import type { Config } from '../../schemas/config/index.ts';

const OUTPUT_LISTS = [
  'responses',
  'outputs',
  'completions',
  'summaries',
  'candidates',
  'generations',
  'answers',
];

/** Rules out most rows without parsing them. */
export const MAY_HOLD_SEVERAL: RegExp = new RegExp(
  `"\\s*:\\s*\\[\\s*\\{|"(${OUTPUT_LISTS.join('|')}|annotations)"\\s*:`,
  'i',
);

const isRecordList = (value: unknown): value is Fields[] =>
  Array.isArray(value) && value.length > 0 && value.every(isFields);

function isRecord(entries: readonly Entry[]): boolean {
  return entries.some(({ place: { field }, value }) => {
    if (field !== 'text') return field === 'about';
    return typeof value === 'string' || conversationIn(value) !== null;
  });
}

/** Each item, with the fields that it shares with the others. Outputs with nothing to group them get a request. */
function* itemsOf(shared: Fields, items: readonly unknown[], config: Config): Generator<Fields> {
  const id = fieldValue(entriesIn(shared, config), 'id');
  const request = id ?? digest(JSON.stringify([shared, items]));
  for (const [index, item] of items.entries()) {
    const record: Fields = { ...shared, ...(isFields(item) ? item : { text: item }) };
    const own = entriesIn(record, config);
    if ((fieldValue(own, 'request') ?? fieldValue(own, 'source') ?? fieldValue(own, 'about')) === undefined)
      record.request = request;
    if (id !== undefined && fieldValue(own, 'id') === id) record[NOTES] = { item: index };
    yield record;
  }
}

function without(value: unknown, [key, ...rest]: readonly string[]): Fields | undefined {
  return key === undefined || !isFields(value) ? undefined : { ...value, [key]: without(value[key], rest) };
}

/** A task of Label Studio's JSON export: its texts, then each answer as feedback, so that a bad one costs no other. */
function* fromTask(task: Fields, data: Fields, config: Config): Generator<Fields> {
  const record = { id: task.id, ...fromTaskData(data) };
  const entries = entriesIn(record, config);
  const about = fieldValue(entries, 'about');
  const isPair = about !== undefined || entries.some(({ place }) => place.side);
  if (about === undefined) yield record;
  for (const { id, result, completed_by: by, was_cancelled: wasSkipped, updated_at: time } of (
    task.annotations as unknown[]
  ).filter(isFields)) {
    const results = !wasSkipped && isRecordList(result) ? result : [];
    for (const { from_name: name, value } of results) {
      const [label] = isFields(value) && Array.isArray(value.choices) ? value.choices : [];
      const answer =
        label === undefined ? fromControl(String(name), value) : { [isPair ? 'choice' : 'thumb']: label };
      const rater = isFields(by) ? by.id : by;
      const identity = {
        id: `${task.id}:${id}:${name}:${time}`,
        about: about ?? fieldValue(entries, 'id'),
        rater,
        time,
      };
      if (answer) yield { ...identity, sampled: data.sampled, ...answer };
    }
  }
}

/** The records that a row holds, or null if it is one record, or none that can be read. */
export function recordsIn(row: Fields, config: Config): Iterable<Fields> | null {
  const { each } = config.input;
  const match = each === undefined ? null : matchPath(row, each);
  const items = typeof match?.value === 'string' ? structureIn(match.value) : match?.value;
  if (match && Array.isArray(items) && items.length > 0)
    return itemsOf(without(row, match.keys) ?? {}, items, config);
  const entries = entriesIn(row, config);
  if (isRecord(entries)) return null;
  if (isFields(row.data) && Array.isArray(row.annotations)) return fromTask(row, row.data, config);
  // promptfoo's results.
  if (isFields(row.results) && isRecordList(row.results.results)) return row.results.results;
  const key = Object.keys(row).find((name) => OUTPUT_LISTS.includes(normalizeName(name)));
  const outputs = key && row[key];
  // A choice among the items would be lost, so such a row needs a mapping.
  if (key && Array.isArray(outputs) && outputs.length > 0)
    return fieldValue(entries, 'choice') === undefined
      ? itemsOf({ ...row, [key]: undefined }, outputs, config)
      : null;
  const lists = Object.values(row).filter(isRecordList);
  const records = lists.length === 1 ? lists : lists.filter(([first]) => isRecord(entriesIn(first, config)));
  return records.length === 1 && fieldValue(entries, 'source') === undefined && !conversationIn(records[0])
    ? records[0]
    : null;
}
