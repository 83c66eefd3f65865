import { describe, expect, test } from 'vitest';
import { fillBudget, firstSentences, firstWords } from '../../../lib/summarizers/postprocess/budget.ts';
import { deleteAsides } from '../../../lib/summarizers/postprocess/simplify.ts';
import { readSource } from '../../../lib/summarizers/source.ts';
import { vocabularyFor } from '../../../lib/text/vocabulary.ts';
import { promptOf, summarize } from '../../support/baselines.ts';

const english = vocabularyFor('en');

describe('the budget', () => {
  const fill = (text, words) => {
    const { whole, cut } = fillBudget(readSource(promptOf(text)).sentences, { words, vocabulary: english });
    return [...whole, ...cut].map((pick) => pick.text);
  };

  test('passes over a sentence that is too long', () => {
    expect(fill('Rain fell hard. The old bridge was shut all day. Roads closed.', 5)).toEqual([
      'Rain fell hard.',
      'Roads closed.',
    ]);
  });

  test('cuts a sentence sooner than stop far short, or fill up with scraps', () => {
    expect(fill('Rain fell. The old bridge was shut all day. Yes.', 6)).toEqual([
      'Rain fell.',
      'The old bridge was',
    ]);
  });

  test('cuts at a space where there is one, and between characters where there is none', () => {
    expect(firstWords("The ferry didn't sail", 3, english)).toBe('The ferry');
    expect(firstWords('Late, as ever.', 1, english)).toBe('Late,');
    expect(firstWords('会议推迟到周五', 4, english)).toBe('会议推迟');
  });

  test('ends generated text with a whole sentence if that loses little', () => {
    expect(firstSentences('Rain fell all day. Roads were closed.', 5, english)).toBe('Rain fell all day.');
    expect(firstSentences('Rain fell. Roads were closed all day.', 5, english)).toBe(
      'Rain fell. Roads were closed',
    );
  });
});

describe('order', () => {
  const [a, b, c] = [
    'Then Ruiz toured the flooded harbour.',
    'Pumps drained the flooded harbour.',
    'Voters like Ruiz.',
  ];
  const ordered = (order, source, query = null) =>
    summarize('query', { order }, promptOf(source, { query }), 100);

  test('by source, and by rank', async () => {
    expect(await ordered('source', [a, b, c], 'voters')).toBe([a, b, c].join(' '));
    expect(await ordered('rank', [a, b, c], 'voters')).toBe([c, a, b].join(' '));
  });

  test('by date', async () => {
    const [late, early] = ['2021-05-02: Roads opened.', '1 May 2021: Rain fell.'];
    expect(await ordered('date', [late, early])).toBe(`${early} ${late}`);
  });

  test('by similarity, and by shared entity', async () => {
    expect(await ordered('similarity', [a, c, b])).toBe([a, b, c].join(' '));
    expect(await ordered('entity', [a, b, c])).toBe([a, c, b].join(' '));
  });
});

describe('simplification', () => {
  const ALL = ['appositives', 'attributions', 'adverbs', 'prepositions'];

  test.each([
    ['appositives', 'en', 'Ana Ruiz, the mayor of Tarn, opened the bridge.', 'Ana Ruiz opened the bridge.'],
    ['appositives', 'en', 'Olsen, 52, sailed the ferry (a catamaran) home.', 'Olsen sailed the ferry home.'],
    [
      'appositives',
      'es',
      'Ana Ruiz, una de las vecinas más queridas, abrió el puente.',
      'Ana Ruiz abrió el puente.',
    ],
    ['attributions', 'en', 'The ramp is broken, officials said on Monday.', 'The ramp is broken.'],
    ['attributions', 'en', 'According to the police, the road is shut.', 'The road is shut.'],
    ['attributions', 'en', 'Two engineers said that the ramp is broken.', 'The ramp is broken.'],
    [
      'attributions',
      'es',
      'El puente cerrará pronto, según dijeron varios vecinos.',
      'El puente cerrará pronto.',
    ],
    ['adverbs', 'en', 'Unfortunately, the ferry is late.', 'The ferry is late.'],
    ['adverbs', 'es', 'Por otro lado, el puerto sigue abierto.', 'El puerto sigue abierto.'],
    ['prepositions', 'en', 'After a long delay, the ferry left.', 'The ferry left.'],
    ['prepositions', 'en', 'Ruiz opened the new bridge with a short speech.', 'Ruiz opened the new bridge.'],
    ['prepositions', 'es', 'Ruiz habló del puente, con varios vecinos.', 'Ruiz habló del puente.'],
  ])('%s, %s: %s', (kind, language, sentence, expected) => {
    const vocabulary = vocabularyFor(language);
    expect(deleteAsides(sentence, [kind], vocabulary)).toBe(expected);
    const others = ALL.filter((other) => other !== kind);
    expect(deleteAsides(sentence, others, vocabulary)).toBe(sentence);
  });

  test.each([
    'Spain, the Netherlands, and France signed it.',
    'Italy, like its neighbours, signed it.',
    'Emily, please shut the door.',
    'Ruiz opened the new bridge with Captain Olsen.',
    'In Oslo, the ferry is late.',
    'Ruiz never said that the ramp is broken.',
    'When the storm passed, Ruiz said the ramp was safe.',
    'On Monday, the mayor announced a new bridge.',
    'However, no.',
    'Ruiz thinks he should have been in the squad.',
    'Ana Ruiz, who hired Olsen, a sailor, won.',
    '"The ramp is broken," Ruiz said.',
  ])('leaves alone: %s', (sentence) => {
    expect(deleteAsides(sentence, ALL, english)).toBe(sentence);
  });

  test('makes room in the budget', async () => {
    const prompt = promptOf('However, Ana Ruiz, the mayor of Tarn, opened the bridge. Crowds cheered.');
    expect(await summarize('lead', { simplify: ALL }, prompt, 7)).toBe(
      'Ana Ruiz opened the bridge. Crowds cheered.',
    );
  });
});
