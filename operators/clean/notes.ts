import { z } from 'zod';

/** The key under which a reader, or `send`, tells clean what the record itself does not say. */
export const NOTES = '_plumbline';

const schema = z.object({
  /** From the names of its folders. */
  columns: z.record(z.string(), z.string()).optional(),
  /** Its place in a list whose items share an id. */
  item: z.int().optional(),
  /** What `send` found as it mapped the record. */
  hash: z.string().max(32).optional(),
  unreadable: z.int().min(0).max(10_000).optional(),
});

export type Notes = z.output<typeof schema>;

export function notesIn(value: unknown): Notes {
  return value === undefined ? {} : (schema.safeParse(value).data ?? {});
}

/** Adds a key to an object's JSON, which need not be valid. Anything else is left as it is. */
export function withKey(json: string, key: string, value: unknown): string {
  if (!json.startsWith('{') || !json.endsWith('}')) return json;
  return `${json.slice(0, -1)}${/^\{\s*\}$/.test(json) ? '' : ','}"${key}":${JSON.stringify(value)}}`;
}
