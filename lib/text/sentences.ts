import { isDigit, kindOf, NEWLINE, SPACE, TERMINATOR, UNSPACED_TERMINATOR } from './characters.ts';
import { ABBREVIATION, type Vocabulary } from './vocabulary.ts';

const PERIOD = 0x2e;
const CLOSERS = new Set([...`"'”’»)]」』）`].map((character) => character.charCodeAt(0)));

/** What lies between two words. */
export interface Gap {
  units: Uint16Array;
  start: number;
  end: number;
  /** The word before the gap, as spelt, and where it starts. */
  before: number;
  beforeStart: number;
  /** Whether that word is the only one in its sentence so far. */
  beforeIsAlone: boolean;
}

/** "Dr.", "J.", the end of "U.S.", or the "2." that numbers an item of a list. */
function isAbbreviated(gap: Gap, vocabulary: Vocabulary): boolean {
  const { units, start, before, beforeStart } = gap;
  const lower = vocabulary.lower(before);
  if (vocabulary.flags(lower) & ABBREVIATION) return true;
  const { endsBeforeCapital, hasOrdinalPeriod = false } = vocabulary.language;
  if (endsBeforeCapital && /[\p{Ll}\d]/u.test(String.fromCharCode(units[gap.end]))) return true;
  if (isDigit(units[beforeStart])) return (gap.beforeIsAlone || hasOrdinalPeriod) && start - beforeStart <= 2;
  if (start - beforeStart > 1) return false;
  const isInitial = lower !== before && units[beforeStart] !== 0x49; // "I" is a word.
  return isInitial || (beforeStart > 0 && units[beforeStart - 1] === PERIOD);
}

/** Where the next sentence begins in the gap, or −1 if the sentence goes on. A line break always ends one. */
export function sentenceBreak(gap: Gap, vocabulary: Vocabulary): number {
  const { units, start, end } = gap;
  for (let i = start; i < end; i++) if (kindOf(units[i]) === NEWLINE) return i + 1;
  for (let i = start; i < end; i++) {
    const kind = kindOf(units[i]);
    if (kind !== TERMINATOR && kind !== UNSPACED_TERMINATOR) continue;
    const first = i;
    while (kindOf(units[i + 1]) === kind || CLOSERS.has(units[i + 1])) i++;
    if (kind === UNSPACED_TERMINATOR) return i + 1;
    if (kindOf(units[i + 1]) !== SPACE) continue;
    const isPeriod = units[first] === PERIOD && first === i;
    if (isPeriod && first === start && isAbbreviated(gap, vocabulary)) continue;
    // An ellipsis or a closing quotation mark before a small letter: `"Why?" she asked`.
    const pauses = CLOSERS.has(units[i]) || units[i] === 0x2026 || (units[i] === PERIOD && first < i);
    if (!(pauses && /\p{Ll}/u.test(String.fromCharCode(units[end])))) return i + 1;
  }
  return -1;
}
