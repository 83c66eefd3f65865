import type { OnUnused } from './entries.ts';
import { likelyField } from './field-names.ts';
import { safeName } from './refusal.ts';

const MOST_REPORTED = 100;

function explain(name: string, why: Parameters<OnUnused>[1]): string {
  if (why === 'unreadable')
    return `Values of "${name}" that cannot be read are left out, and counted. input.decimal, input.choices and input.thumbs take other spellings.`;
  if (why === 'repeated') return `The field "${name}" is ignored where another field gives the same thing.`;
  if (why === 'misplaced')
    return `The field "${name}" is ignored on a kind of record that has no use for it.`;
  const likely = likelyField(name.replace(/^[ab]\./, ''));
  const advice = likely ? `Did you mean "${likely}"?` : 'To use it, map it with input.fields.';
  return `The field "${name}" is unknown and is ignored. ${advice}`;
}

/** Warns once about each ignored field. */
export function reportOnce(warn: (field: string, message: string) => void): OnUnused {
  const reported = new Set<string>();
  return (key, why) => {
    if (reported.size > MOST_REPORTED) return;
    const name = safeName(key);
    if (reported.has(name)) return;
    reported.add(name);
    if (reported.size <= MOST_REPORTED) warn(name, explain(name, why));
    else warn('', `Over ${MOST_REPORTED} fields are ignored; the rest are not listed.`);
  };
}
