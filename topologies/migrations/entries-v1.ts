import { z } from 'zod';
import { parseModel } from '../../lib/preference-model/model-file.ts';
import type { EntryRow } from '../../schemas/rows.ts';
import type { Topic } from '../../schemas/topics.ts';

/** Each kind of entry that version 1 wrote, by its topic and key, and a function that throws on any other value. */
const ENTRIES: [RegExp, (json: string) => unknown][] = [
  [/^models\/(scoring$|model\/)/, parseModel],
  [/^state\/head$/, shaped(z.object({ format: z.int(), revision: z.int() }))],
  [/^state\/roster$/, shaped(z.object({ models: z.array(z.object({ id: z.string() })) }))],
  [/^state\/watch\t/, shaped(z.object({ v8: z.base64() }))],
  [/^state\/(segments$|deleted\t)/, shaped(z.unknown())],
];

function shaped(schema: z.ZodType): (json: string) => unknown {
  return (json) => schema.parse(JSON.parse(json));
}

export function checkEntryV1(topic: Topic, { key, value }: EntryRow): void {
  const [, check] = ENTRIES.find(([pattern]) => pattern.test(`${topic}/${key}`)) ?? [];
  if (!check) throw new Error('Version 1 had no such key.');
  if (value !== null) check(value);
}
