const MONTHS = [
  'jan|ene',
  'feb',
  'mar',
  'apr|abr',
  'may',
  'jun',
  'jul',
  'aug|ago',
  'sep',
  'oct',
  'nov',
  'dec|dic',
];
const MONTH = `(?<name>${MONTHS.join('|')})[a-z]{0,7}\\.?`;
const DAY = '(?<day>\\d\\d?)(?:st|nd|rd|th)?';

const DATES = [
  /\b(?<year>\d{4})[-/.년年] ?(?<month>\d\d?)[-/.월月] ?(?<day>\d\d?)(?!\d)/,
  new RegExp(`\\b${MONTH} ${DAY},? (?<year>\\d{4})\\b`, 'i'),
  new RegExp(`\\b${DAY} (?:de )?${MONTH},? (?:de )?(?<year>\\d{4})\\b`, 'i'),
];

/** Only this many characters are searched: a later date is probably not the document's own. */
const DATELINE_LENGTH = 100;

function datelineOf(document: string): number {
  for (const pattern of DATES) {
    const date = pattern.exec(document.slice(0, DATELINE_LENGTH))?.groups;
    if (!date) continue;
    const month = date.name
      ? MONTHS.findIndex((names) => names.includes(date.name.toLowerCase()))
      : Number(date.month) - 1;
    return Date.UTC(Number(date.year), month, Number(date.day));
  }
  return Number.NaN;
}

/** For each document, a number that rises with its date: its dateline if all have one, else its place. */
export function documentDates(documents: readonly string[]): number[] {
  const dates = documents.map(datelineOf);
  return dates.some(Number.isNaN) ? [...documents.keys()] : dates;
}
