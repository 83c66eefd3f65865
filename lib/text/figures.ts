// Reads numbers, amounts, dates and times by value, so that "1,200" equals "1200" and "5.3%" differs from "3.5%".
import { isDigit } from './characters.ts';
import type { Language } from './language-rules.ts';
import type { NumberWords } from './number-words.ts';
import type { Text } from './text.ts';

export interface Figure {
  /** Where it is among the text's characters. */
  start: number;
  end: number;
  /** Each way to understand it, as the facts that it then states: "12", "12 %" or "month 3". */
  readings: string[][];
  /** It may be no figure at all, as "one" or "May" alone. */
  isVague: boolean;
}

interface Amount {
  end: number;
  /** More than one where the spelling is ambiguous: "5m" is metres or millions. */
  values: number[];
  /** What its last word multiplied it by. */
  scale: number;
  isVague: boolean;
}

const DIGITS = /\d{1,3}(?:[ \u00a0\u202f]\d{3}(?!\d))+(?:[.,]\d+)?|\d+(?:[.,'’]\d+)*/y;
const GROUPED = /^[1-9]\d{0,2}(?:(\D)\d{2,3}(?=\1))*\D\d{3}$/;
const DATE = /(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)|(\d\d?)([-/.])(\d\d?)\5(\d{4}|(?<=\/)\d\d)(?!\d)/y;
const TIME = /(\d\d?)(?::(\d\d)(?::\d\d)?(?!\d)|(?:\.(\d\d))?(?= ?[ap]\.?m\b))(?: ?([ap])\.?m\b)?/iy;
const NEXT_WORD = /(?:( and | y )|[ \u00a0-])?([\u4e00-\u9fff\uac00-\ud7a3]|[A-Za-z\u00c0-\u052f]+)/y;
const LETTER_SCALES: Record<string, number> = { k: 1e3, m: 1e6, b: 1e9 };
const UNITS = ['%', '$', '€', '£', '¥', '₹'];
const UNIT_AFTER =
  /[ \u00a0-]?(?:de )?(?:([%％٪]|per ?cent|por ciento|prozent|pour cent)|(\$|usd|d[oó]ll?ar)|(€|eur(?:os?)?\b)|(£|gbp|pound|libra)|(¥|yen\b|yuan)|(₹|rupee))/iy;
const RANGE = /^ ?(?:[-–—]|to|and|or|a|y) ?\p{Sc}?$/u;
const WITHIN_DATE = /^(?:st|nd|rd|th)?[.,]? (?:of |del? |the )?$/;

function matchAt(pattern: RegExp, raw: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(raw);
}

/** Unicode keeps each script's digits in a run of ten from zero. Offsets are unchanged. */
function withAsciiDigits(raw: string): string {
  const digitOf = (digit: string): string => {
    let value = 0;
    while (/\p{Nd}/u.test(String.fromCharCode(digit.charCodeAt(0) - value - 1))) value++;
    return String(value % 10);
  };
  return raw
    .replace(/(?=[\u0660-\uffff])\p{Nd}/gu, digitOf)
    .replaceAll('٫', '.')
    .replaceAll('٬', ',');
}

/** NaN for digits that are no single number, such as a version or "3,4,5". */
function parseDigits(digits: string, { hasDecimalPoint }: Language): number {
  const mark = digits.search(/\D\d*$/);
  if (mark < 0) return Number(digits);
  const [whole, last] = [digits.slice(0, mark), digits.slice(mark + 1)];
  const first = /\D/.exec(whole)?.[0];
  const isDecimal = first ? first !== digits[mark] : hasDecimalPoint && digits[mark] === '.';
  if (!isDecimal && GROUPED.test(digits)) return Number(digits.replace(/\D/g, ''));
  return !first || (isDecimal && GROUPED.test(whole))
    ? Number(`${whole.replace(/\D/g, '')}.${last}`)
    : Number.NaN;
}

/** Reads on through number words: "two hundred and five", or the "million" after `digits` of 1.5. */
function readWords(raw: string, at: number, words: NumberWords, digits?: number): Amount {
  let [total, part, scale, count, end] = [0, digits ?? 0, 1, 0, at];
  /** A word adds to the number only if it is less than this: "twenty three", but not "two three". */
  let room = Number.POSITIVE_INFINITY;
  let isVague = false;
  for (let next = matchAt(NEXT_WORD, raw, end); next; next = matchAt(NEXT_WORD, raw, end)) {
    const word = next[2].toLowerCase();
    const [factor, value] = [words.scales.get(word), words.values.get(word) ?? words.vague.get(word)];
    const isFirst = count === 0 && digits === undefined;
    if (factor && !next[1] && factor !== scale) {
      if (factor < 1000) part = (part || 1) * factor;
      else [total, part] = [total < factor ? (total + part || 1) * factor : total + part * factor, 0];
      isVague = isFirst ? word.endsWith('s') || word.length === 1 : isVague && word.length === 1;
      [scale, room] = [factor, factor];
    } else if (value !== undefined && value < room && !(next[1] === ' and ' && scale === 1)) {
      // "Twenty first" is one number, but "5 million and two others" and "a thirty second delay" are not.
      if (digits !== undefined || (!isFirst && word === 'second')) break;
      part += value;
      isVague ||= isFirst && !words.values.has(word);
      [scale, room] = [1, value >= 100 ? 100 : Number(value >= 20 && value % 10 === 0) * 10];
    } else break;
    end += next[0].length;
    count++;
  }
  return { end, values: [total + part], scale, isVague };
}

function readAmount(raw: string, start: number, language: Language): Amount {
  const digits = matchAt(DIGITS, raw, start)?.[0];
  if (!digits) return readWords(raw, start, language.numberWords);
  const [value, end] = [parseDigits(digits, language), start + digits.length];
  const letter = matchAt(/ ?[kmb](?![\p{L}\d])/iuy, raw, end)?.[0] ?? '';
  const scale = LETTER_SCALES[letter.trim().toLowerCase()];
  if (!scale) return readWords(raw, end, language.numberWords, value);
  const values = UNITS.includes(raw[start - 1]) ? [value * scale] : [value * scale, value];
  return { end: end + letter.length, values, scale, isVague: false };
}

function readDate(raw: string, start: number, { months }: NumberWords): Figure | null {
  const date = matchAt(DATE, raw, start);
  if (!date) return null;
  // Where the months' names are unknown, a source may hold one unseen.
  const facts = (year: string, month: string, day: string): string[] =>
    [`${year.length === 2 ? 20 : ''}${year}`, `${Number(day)}`].concat(
      months.size ? `month ${Number(month)}` : [],
    );
  const readings = date[1]
    ? [facts(date[1], date[2], date[3])]
    : [facts(date[7], date[4], date[6]), facts(date[7], date[6], date[4])];
  return { start, end: start + date[0].length, readings, isVague: false };
}

function readTime(raw: string, start: number): Figure | null {
  const time = matchAt(TIME, raw, start);
  if (!time) return null;
  const [hour, minute] = [Number(time[1]), Number(time[2] ?? time[3] ?? 0)];
  const hours = /p/i.test(time[4] ?? '') || hour > 12 ? [hour % 12 || 12, (hour % 12) + 12] : [hour];
  const readings = hours.map((one) => (minute ? [`${one}`, `${minute}`] : [`${one}`]));
  return { start, end: start + time[0].length, readings, isVague: false };
}

function readNumber(raw: string, start: number, language: Language): Figure {
  const { end, values, scale, isVague } = readAmount(raw, start, language);
  const after = matchAt(UNIT_AFTER, raw, end);
  const before = raw[start - 1];
  const unit = UNITS.includes(before) ? before : after && UNITS[after.slice(1).findIndex(Boolean)];
  // In "5 to 10 million", the scale belongs to both.
  const link = scale === 1 && matchAt(/\D{1,6}(?=\d)/y, raw, end)?.[0];
  const shared = link && RANGE.test(link) ? readAmount(raw, end + link.length, language).scale : 1;
  if (shared > 1) values.push(values[0] * shared);
  const readings: string[][] = [];
  for (const value of values) {
    const exact = Number.isInteger(value) ? value : Number(value.toPrecision(14));
    if (Number.isFinite(exact)) readings.push([unit ? `${exact} ${unit}` : `${exact}`]);
  }
  // "On May 5 100 people" and "3,4,5" hold several numbers.
  const written = raw.slice(start, end);
  if (readings.length === 0 || /^\d+ \d+$/.test(written))
    readings.push((written.match(/\d+/g) ?? []).map((digits) => `${Number(digits)}`));
  return { start, end: end + (after?.[0].length ?? 0), readings, isVague };
}

function readMonth(raw: string, start: number, { months }: NumberWords): Figure | null {
  const word = matchAt(NEXT_WORD, raw, start)?.[2] ?? '';
  const month = months.get(word.toLowerCase());
  return month ? { start, end: start + word.length, readings: [[`month ${month}`]], isVague: true } : null;
}

const hasMonth = ({ readings }: Figure): boolean => readings[0].some((fact) => fact.startsWith('month'));

/** Whether the next figure goes on with a date, as the day or the year of "March 4, 2027" does. */
function continuesDate(raw: string, last: Figure, next: Figure): boolean {
  if (last.readings.length + next.readings.length > 2 || hasMonth(last) === hasMonth(next)) return false;
  const [date, number] = hasMonth(last) ? [last, next] : [next, last];
  if (date.readings[0].length > 2 || !WITHIN_DATE.test(raw.slice(last.end, next.start))) return false;
  const isVerb = /^(?:may|march)$/.test(raw.slice(date.start, date.end));
  return !isVerb && /^(?:[0-3]?\d|\d{4})$/.test(raw.slice(number.start, number.end));
}

/** `candidates` are the places of the words that have the flag FIGURE. */
export function readFigures(text: Text, candidates: readonly number[]): Figure[] {
  const { language } = text.vocabulary;
  const hasOtherScript = candidates.some((word) => text.raw.charCodeAt(text.starts[word]) >= 0x660);
  const raw = hasOtherScript ? withAsciiDigits(text.raw) : text.raw;
  const figures: Figure[] = [];
  for (const word of candidates) {
    const start = text.starts[word];
    const last = figures.at(-1);
    if (last && start < last.end) continue;
    const figure =
      (isDigit(raw.charCodeAt(start))
        ? (readDate(raw, start, language.numberWords) ?? readTime(raw, start))
        : readMonth(raw, start, language.numberWords)) ?? readNumber(raw, start, language);
    if (figure.end === start) continue;
    if (last && continuesDate(raw, last, figure)) {
      last.readings[0].push(...figure.readings[0]);
      Object.assign(last, { end: figure.end, isVague: false });
    } else figures.push(figure);
  }
  return figures;
}

/** What a source's figures say, in any reading. */
export class KnownFigures {
  readonly #facts = new Set<string>();

  constructor(figures: readonly Figure[]) {
    for (const { readings } of figures)
      for (const facts of readings) for (const fact of facts) this.#facts.add(fact);
  }

  /** A unit counts only where both give one: "12%" matches "12", and not "$12". */
  supports({ readings }: Figure): boolean {
    const has = (fact: string): boolean => {
      if (this.#facts.has(fact)) return true;
      const [value, unit] = fact.split(' ');
      return unit ? this.#facts.has(value) : UNITS.some((one) => this.#facts.has(`${value} ${one}`));
    };
    return readings.some((facts) => facts.every(has));
  }
}
