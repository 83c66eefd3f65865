import { seededRandom } from '../../../lib/statistics/random.ts';

export const SENTENCES = [
  'Parcel lost.',
  "The 07:45 ferry didn't sail; Dr. Okoye re-booked 1,200 passengers for $3.50 each. Nobody complained!",
  'El ferri llegó tarde.\n会议推迟到周五。Встреча перенесена 🙂',
];

const WORDS = 'the a ferry late Rain fell roads closed on Friday 3 20 noon'.split(' ');
const GAPS = [
  ...' '.repeat(20),
  '\n',
  '. ',
  ', ',
  '.',
  ',',
  '..',
  '-',
  '-\n',
  "'",
  '_',
  ' &amp; ',
  '/',
  ' (',
  '\t',
];

/** ASCII texts from few words and awkward punctuation, so that ties and each tokenizer rule come up often. */
export function awkwardCases(count: number): { text: string; references: string[] }[] {
  const random = seededRandom(7);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const text = () =>
    Array.from({ length: pick([1, 2, 5, 12, 33, 70]) }, () => pick(WORDS) + pick(GAPS)).join('');
  return Array.from({ length: count }, () => ({
    text: text(),
    references: Array.from({ length: pick([1, 1, 3]) }, text),
  }));
}
