import type { Config } from '../../schemas/config/index.ts';
import { Refusal } from './refusal.ts';

type DateOrder = Config['input']['dates'];

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const CLOCK =
  /(?:T|,? +)(\d{1,2}):(\d\d)(?::(\d\d(?:[.,]\d+)?))? *([ap]m)? *(?:Z|UTC|GMT)? *(?:([+-])(\d\d):?(\d\d)?)?$/i;
const YEAR_FIRST = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)$/;
const YEAR_LAST = /^(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)$/;
const MONTH_NAMED = /^(?:[a-z]+, )?(?:(\d\d?)[ -]([a-z]{3,9})|([a-z]{3,9})\.? (\d\d?)),?[ -](\d{4})$/i;
const ISO_BASIC = /^((?:19|20)\d\d)(\d\d)(\d\d)(?:T(\d\d)(\d\d)(\d\d)(.*))?$/;

const UNREADABLE = new Refusal('bad-field', 'time: expected ISO 8601, or epoch seconds or milliseconds.');

/** The unit follows from the size: seconds until the year 5138, then milli-, micro- and nanoseconds. */
function fromEpoch(count: number): number {
  if (count < 1e11) return count * 1000;
  if (count < 1e14) return count;
  return count < 1e17 ? count / 1e3 : count / 1e6;
}

function calendarDate(date: string, order: DateOrder): [year: number, month: number, day: number] {
  const iso = YEAR_FIRST.exec(date);
  if (iso) return [Number(iso[1]), Number(iso[2]), Number(iso[3])];
  const named = MONTH_NAMED.exec(date);
  if (named) {
    const month = MONTHS.indexOf((named[2] ?? named[3]).slice(0, 3).toLowerCase()) + 1;
    return [Number(named[5]), month, Number(named[1] ?? named[4])];
  }
  const local = YEAR_LAST.exec(date);
  if (!local) throw UNREADABLE;
  const [first, second, year] = [local[1], local[3], local[4].padStart(4, '20')].map(Number);
  // No country writes the month first with dots.
  const inferred =
    first > 12 || first === second || local[2] === '.' ? 'day-first' : second > 12 && 'month-first';
  const chosen = order ?? inferred;
  if (!chosen) {
    const reason = `time: ${date} may have the day or the month first. Set input.dates to day-first or month-first.`;
    throw new Refusal('ambiguous', reason);
  }
  return chosen === 'day-first' ? [year, second, first] : [year, first, second];
}

function sinceMidnight([, hours, minutes, seconds = '0', half, sign, ...zone]: RegExpExecArray): number {
  const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
  const second = Number(seconds.replace(',', '.'));
  if (hour > 24 || Number(minutes) > 59 || second >= 61) throw UNREADABLE;
  const offset = sign ? (Number(zone[0]) * 60 + Number(zone[1] ?? 0)) * (sign === '-' ? -1 : 1) : 0;
  return ((hour * 60 + Number(minutes) - offset) * 60 + second) * 1000;
}

function fromText(written: string, order: DateOrder): number {
  if (written.length > 64) throw UNREADABLE;
  const text = written
    .replace(/\s/g, ' ')
    .replace(
      ISO_BASIC,
      (_, y, m, d, h, min, s, zone) => `${y}-${m}-${d}${h ? `T${h}:${min}:${s}${zone}` : ''}`,
    );
  if (/^[34]\d{4}([.,]\d+)?$/.test(text)) {
    throw new Refusal(
      'bad-field',
      "time: this is a spreadsheet's day number. Save the column as ISO 8601 dates.",
    );
  }
  if (/^\d+([.,]\d+)?$/.test(text)) return fromEpoch(Number(text.replace(',', '.')));
  const clock = CLOCK.exec(text);
  const [year, month, day] = calendarDate(text.slice(0, clock?.index), order);
  const midnight = new Date(Date.UTC(year, month - 1, day));
  if (midnight.getUTCMonth() !== month - 1) throw UNREADABLE;
  return midnight.getTime() + (clock ? sinceMidnight(clock) : 0);
}

/** Epoch milliseconds. A time with no zone is UTC, so that a file means the same on every machine. */
export function readTime(value: unknown, order: DateOrder): number {
  let time = Number.NaN;
  if (typeof value === 'number') time = fromEpoch(value);
  if (typeof value === 'string') time = fromText(value.trim(), order);
  if (Number.isNaN(new Date(time).getTime())) throw UNREADABLE;
  if (time < 0) throw new Refusal('bad-field', 'time: before 1970.');
  return Math.round(time);
}
