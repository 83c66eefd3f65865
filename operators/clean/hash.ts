import { hash } from 'node:crypto';

/** 132 bits of SHA-256, which is enough to rule out collisions. */
export function digest(text: string): string {
  return hash('sha256', text, 'base64url').slice(0, 22);
}

/** What is hashed, so it must never change. Map keys are sorted, and strings are prefixed by their length. */
function canonical(value: unknown): string {
  if (typeof value === 'string') return `${value.length}"${value}`;
  if (typeof value !== 'object' || value === null) return `${value};`;
  if (Array.isArray(value)) return `[${value.reduce((text: string, item) => text + canonical(item), '')}]`;
  // A schema's output has its keys in the schema's order. 0.1.0 ignored `finish_reason`, and so hashed none.
  const entries =
    value instanceof Map
      ? [...value].sort(([x], [y]) => (x < y ? -1 : 1))
      : Object.entries(value).filter(([name]) => name !== 'finish_reason');
  return `{${entries.reduce((text: string, [name, item]) => text + canonical(name) + canonical(item), '')}}`;
}

export function contentHash(content: object): string {
  return digest(canonical(content));
}
