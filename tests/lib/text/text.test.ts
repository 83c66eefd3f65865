import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { languageOf } from '../../../lib/text/language.ts';
import { Text } from '../../../lib/text/text.ts';
import { Vocabulary, vocabularyFor } from '../../../lib/text/vocabulary.ts';

const read = (raw, language = 'en') => new Text(raw, vocabularyFor(language));
const spell = (text, ids) => [...ids].filter((id) => id >= 0).map((id) => text.vocabulary.spell(id));
const wordsOf = (raw) => {
  const text = read(raw);
  return spell(text, text.words);
};

describe('words', () => {
  test.each([
    ["The ferry didn't sail_at 07:45.", 'the ferry didn t sail at 07 45'],
    ['Встреча ПЕРЕНЕСЕНА', 'встреча перенесена'],
    ['会议推迟到3月 ok', '会 议 推 迟 到 3 月 ok'],
    ['बैठक स्थगित', 'बैठक स्थगित'],
    ['회의가 연기됐다', '회의가 연기됐다'],
    ['so ❤️ good 𠀀𝒶', 'so good 𠀀 𝒶'],
  ])('%s', (raw, words) => expect(wordsOf(raw)).toEqual(words.split(' ')));

  test('are what a regular expression finds, in any text of spaced scripts', () => {
    const unit = fc.constantFrom(...'aZé9яΣ𝒶🙂 \n.,-_', '\u0301', '\ud835');
    fc.assert(
      fc.property(fc.string({ unit, maxLength: 40 }), (raw) => {
        const words = raw.match(/[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu) ?? [];
        expect(wordsOf(raw)).toEqual(words.map((word) => word.toLowerCase()));
      }),
    );
  });

  test('terms are stems without stop words, and numbers however written', () => {
    const english = read('The three ferries were running on the 3rd');
    expect(spell(english, english.terms())).toEqual(['3', 'ferri', 'run', '3']);
    const spanish = read('Las luces de los camiones y la luz del camión', 'es-MX');
    expect(spell(spanish, spanish.terms())).toEqual(['luz', 'camion', 'luz', 'camion']);
  });
});

describe('sentences', () => {
  test.each([
    'Rain fell.|Roads closed!|Why?',
    'Dr. J. Okoye paid $3.50 in the U.S. on Friday.|So did I.|Then he left',
    '"Why?" she asked... and left.|"Go."|He went.',
    'rain fell .|roads closed .',
    '会议推迟。|周五再开！',
  ])('%s', (marked) => {
    const raw = marked.replaceAll('|', marked.includes('。') ? '' : ' ');
    expect(read(raw).sentences()).toEqual(marked.split('|'));
  });

  test('a line break ends one, and the number of an item does not', () => {
    expect(read('Plan\n\n1. Book it\n2. Go').sentences()).toEqual(['Plan', '1. Book it', '2. Go']);
  });

  test('together they hold every word once', () => {
    const unit = fc.constantFrom(...'ab A.!"\n。会…1');
    fc.assert(
      fc.property(fc.string({ unit, maxLength: 40 }), (raw) => {
        const parts = read(raw).sentences().map(wordsOf);
        expect(parts.flat()).toEqual(wordsOf(raw));
        expect(parts).not.toContainEqual([]);
      }),
    );
  });
});

test.each([
  ['en', { tide: 1, ferry: 2, passenger: 3, 2027: 1 }],
  ['es', { ciudad: 2, país: 2, aéreo: 4, guerra: 2, buey: 1, había: 3, y: 1 }],
])('syllables in %s', (language, expected) => {
  const vocabulary = vocabularyFor(language);
  const counts = Object.keys(expected).map((word) => [word, vocabulary.syllables(vocabulary.idOf(word))]);
  expect(Object.fromEntries(counts)).toEqual(expected);
});

test('a vocabulary keeps its ids as it grows', () => {
  const vocabulary = new Vocabulary(languageOf('en'));
  const words = Array.from({ length: 20_000 }, (_, i) => `w${i}`);
  const ids = words.map((word) => vocabulary.idOf(word));
  expect(words.map((word) => vocabulary.idOf(word))).toEqual(ids);
  expect(ids.map((id) => vocabulary.spell(id))).toEqual(words);
});

test('a full vocabulary is replaced', () => {
  const first = vocabularyFor('ko');
  expect(vocabularyFor('ko')).toBe(first);
  first.idOf('x'.repeat(5_000_000));
  expect(vocabularyFor('ko').idOf('first')).toBe(0);
});
