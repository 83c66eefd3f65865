// What models really write: markup, figures in every spelling, other languages, and failures.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { openMetrics } from '../../../app/library.ts';
import { readClaims } from '../../../lib/text/claims.ts';

const { measure } = await openMetrics({ profile: 'fast' });
const value = async (name, record) => (await measure(record))[name];

const [ONE, TWO] = ['The library reopens on Friday.', 'Members may borrow tools.'];
const PLAIN = `${ONE} ${TWO}`;
const SOURCE = `After a long repair of its roof, the library reopens on Friday. Members may borrow tools as well as books.
The council paid for the work with a grant from the region. A reading club for children will meet there every week,
and the old cinema next door is to become a workshop where residents can mend their bicycles and furniture.`;

describe('structure', () => {
  test.each([
    `* ${ONE}\n* ${TWO}`,
    `1) ${ONE}\n2) ${TWO}`,
    `• ${ONE}\n• ${TWO}`,
    `> ${ONE}\n> ${TWO}`,
    `1️⃣ ${ONE}\n2️⃣ ${TWO}`,
    `**1. Opening:** ${ONE}\n\n**2. New service**: ${TWO}`,
    `${PLAIN}\n\nWould you like me to:\n- Make it shorter?\n- Translate it into Spanish?`,
    `${PLAIN}\n\nHappy to expand on any of these points.`,
    `# 5 Things To Know\n${ONE}\n\n---\n\n**What Else**\n${TWO}`,
    `${ONE}\n---\n${TWO}`,
    `Key takeaways:\n- **Opening date:** ${ONE}\n- **New Service**: ${TWO}`,
    `Sure! Here's a summary of the article in 20 words: ${PLAIN}`,
    `Certainly!\n\nHere is what happened:\n\n${PLAIN}`,
    `Below is a brief overview. ${PLAIN}`,
    `**TL;DR:** ${PLAIN}`,
    `**Here is the summary:**\n\n${PLAIN}`,
    `${PLAIN} Let me know if you need more detail!`,
    `${PLAIN}\n\nI hope this helps.\n\n*Would you like a shorter version?*`,
    `${PLAIN}\n\n(Word count: 9)`,
    `<thinking>Is it 3 or 4?</thinking>${PLAIN}`,
    `The user wants 2 lines.\n</think>\n\n${PLAIN}`,
    `<summary>${PLAIN}</summary><|im_end|>`,
    `\`\`\`markdown\n## News\n${PLAIN}\n\`\`\``,
    JSON.stringify({ reasoning: 'Be brief.', summary: PLAIN, tone: 'neutral' }),
    JSON.stringify({ result: { key_points: [ONE, TWO] } }),
    `Here is the JSON:\n\`\`\`json\n${JSON.stringify({ answer: PLAIN })}\n\`\`\``,
    `<h2>News</h2><ul><li>${ONE}</li><li><em>${TWO}</em></li></ul>`,
    `The [library](https://example.org/?id=7) reopens on _Friday_.[^1] ${TWO}\n\n[^1]: Page 12`,
    `The library reopens on Friday [2, 3]. Members may borrow tools【4:0†notes】.`,
    `${PLAIN}\nSource: https://example.org/2031/news`,
    `${ONE} Members may borrow tools (see https://example.org/a?b=1).`,
  ])('%j measures as its plain text', async (text) => {
    const prompt = { source: SOURCE, references: ['On Friday the library reopens with tools.'] };
    const [dressed, plain] = [await measure({ ...prompt, text }), await measure({ ...prompt, text: PLAIN })];
    expect(dressed).toEqual({ ...plain, ...lineByLine(dressed) });
  });
  const lineByLine = (values) =>
    Object.fromEntries(Object.entries(values).filter(([name]) => /lsum/.test(name)));

  test.each([
    'My sister [24] and I [31] fell out over 2 * 3 < 7 and snake_case_names.',
    'The council approved three measures:\nparks, buses and schools.',
    'Here is where the river floods. Summary justice followed.',
    "He said `` no '' and `` never '' .",
    '3. Juni ist der Termin.',
    'Ann asked: would you like me to stay?',
  ])('%j is all claims', (text) => expect(readClaims(text).text).toBe(text));

  test('a table gives its rows, a label that is a name stays, and a lone heading is measured', async () => {
    const table = '| Town | Loans |\n|---|---|\n| Ayr | 40 |\n| Wick | 7 |';
    expect(readClaims(table).text).toBe('Ayr; 40\nWick; 7');
    expect(await measure({ text: table })).toMatchObject({ unfinished_ending: 0, cut_off: 0 });
    expect(readClaims('- **Okoye:** books the hall').text).toBe('Okoye: books the hall');
    expect(readClaims('# Library reopens').text).toBe('Library reopens');
  });

  test('any mix of markup is read, and gains no word', () => {
    const pieces = '**|_|`|```|\n|- |1. |# |[|]|(|)|<p>|</think>|<think>|{"a":"|"}|oak |elm.|: |> '.split(
      '|',
    );
    fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom(...pieces), maxLength: 30 }), (raw) => {
        const count = (text) => text.match(/oak|elm/g)?.length ?? 0;
        expect(count(readClaims(raw).text)).toBeLessThanOrEqual(count(raw));
      }),
      { numRuns: 500 },
    );
  });
});

describe('figures', () => {
  const unsupported = (source, text, language = 'en') =>
    value('unsupported_numbers', {
      source: `It was ${source} then.`,
      text: `It was ${text} then.`,
      language,
    });

  test.each([
    ['4,500', '4500'],
    ['4 500', '4,500'],
    ['2.50', '2.5'],
    ['1,50,000', '150,000'],
    ['$2.4 million', '$2,400,000'],
    ['£3bn', '3 billion pounds'],
    ['40k', 'forty thousand'],
    ['two hundred and sixty-one', '261'],
    ['1.1 million', 'one million one hundred thousand'],
    ['17 per cent', '17%'],
    ['two dozen', '24'],
    ['the twenty-first', 'the 21st'],
    ['2031-11-09', '9 November 2031'],
    ['Nov. 9th, 2031', '11/09/2031'],
    ['19:30', '7:30 p.m.'],
    ['5 to 8 million', '5 million to 8 million'],
    ['४२', '42'],
    ['1.250,5', '1250,5', 'de'],
    ['3 Mio.', '3.000.000', 'de'],
    ['dos mil quinientos millones', '2.500 millones', 'es'],
    ['treinta y dos', '32', 'es'],
    ['3万', '30000', 'zh'],
  ])('%s is %s', async (x, y, language = 'en') => {
    expect([await unsupported(x, y, language), await unsupported(y, x, language)]).toEqual([0, 0]);
  });

  test.each([
    ['7.2', '2.7'],
    ['1.250', '1,250'],
    ['60,000', '600,000'],
    ['9 million', '9 billion'],
    ['$9m', '$9'],
    ['$30', '€30'],
    ['30%', '$30'],
    ['sixty-one', 'sixty-two'],
    ['a thousand', 'a million'],
    ['2031-11-09', 'October 9, 2031'],
    ['2031-11-09', '2031-09-12'],
    ['8:15', '8:45'],
    ['3 Millionen', '3 Milliarden', 'de'],
  ])('%s is not %s', async (x, y, language = 'en') => expect(await unsupported(x, y, language)).toBe(1));

  test('a word that may be no number states none', async () =>
    expect(await unsupported('late', 'one of the first, and thousands may march')).toBe(0));

  test('an amount equals itself with any separators, and no other amount', () =>
    fc.assert(
      fc.asyncProperty(
        fc.nat(1e11),
        fc.constantFrom('en', 'de', 'fr', 'en-IN', 'de-CH'),
        async (cents, tag) => {
          const written = (cents / 100).toLocaleString(tag);
          expect(await unsupported(`${cents / 100}`, written, tag)).toBe(0);
          expect(await unsupported(`${cents / 100 + 1}`, written, tag)).toBe(1);
        },
      ),
    ));
});

test.each([
  ['Lindqvist reopens the library.', 1],
  ['The roof is mended. Maria Lindqvist spoke.', 2],
  ['UNESCO paid for it.', 1],
  ['Officials were pleased. Meanwhile, one said: "Wonderful news."', 0],
  ['The EU and the U.N. paid in June.', 0],
  ['The library opens in July.', 1],
])('%j has %i unsupported names', async (text, count) => {
  const source = `${SOURCE} The European Union and the United Nations paid on 2031-06-02.`;
  expect(await value('unsupported_names', { source, text })).toBe(count);
});

test('words are counted as people do for a requested length, and "US" is no pronoun', async () => {
  const text = "The US won't co-fund O'Neill's 3.5% rise—yet.";
  expect(await measure({ source: SOURCE, text, controls: { words: 8 } })).toMatchObject({
    length_error: 0,
    unsupported_pronouns: 0,
  });
});

describe('languages', () => {
  const TEXTS = {
    en: PLAIN,
    es: 'La biblioteca vuelve a abrir el viernes.',
    de: 'Die Bücherei öffnet am Freitag wieder.',
    fr: 'La bibliothèque rouvre ses portes vendredi.',
    ru: 'Библиотека снова откроется в пятницу.',
    ja: '図書館は金曜日に再開します。',
    th: 'ห้องสมุดจะเปิดอีกครั้งในวันศุกร์',
  };

  test.each(Object.entries(TEXTS))(
    '%s is recognised, and differs from every other',
    async (language, text) => {
      expect(await measure({ text, source: text })).toEqual(await measure({ text, source: text, language }));
      for (const [other, source] of Object.entries(TEXTS)) {
        expect(await value('wrong_language', { text, source }), other).toBe(Number(other !== language));
        expect(await value('wrong_language', { text, language: other }), other).toBe(
          Number(other !== language),
        );
      }
    },
  );

  test('what has no rules is missing', async () => {
    const lacking = { flesch: null, negation_mismatches: null, unsupported_pronouns: null };
    expect(await measure({ source: TEXTS.de, text: TEXTS.de })).toMatchObject({
      ...lacking,
      unsupported_names: null,
    });
    expect(await measure({ source: TEXTS.fr, text: TEXTS.fr })).toMatchObject({
      ...lacking,
      unsupported_names: 0,
    });
    expect(await measure({ source: SOURCE, text: TEXTS.ja })).toMatchObject(lacking);
    expect(await measure({ text: 'បណ្ណាល័យបើកនៅថ្ងៃសុក្រ' })).toMatchObject({ flesch: null, refusal: null });
  });

  test('no language is called wrong without evidence', async () => {
    expect(await value('wrong_language', { text: TEXTS.de })).toBeNull();
    expect(
      await value('wrong_language', { source: SOURCE, text: 'Bayern Munich 2, Real Madrid 1' }),
    ).toBeNull();
    expect(
      await value('wrong_language', { text: 'A biblioteca volve abrir o venres.', language: 'gl' }),
    ).toBeNull();
    expect(await value('wrong_language', { text: PLAIN, language: 'en-GB' })).toBe(0);
    const source = `Summarize the following text for a busy reader:\n${`${TEXTS.de} `.repeat(12)}`;
    expect(await value('wrong_language', { source, text: TEXTS.de })).toBe(0);
  });

  test.each([
    ['de', 'Ab dem 12. Mai gibt es z. B. ca. 40 Kurse. Sie kosten 2 Mrd. Euro.'],
    ['pl', 'Biblioteka ma ok. 40 tys. książek. Otwarcie w piątek.'],
  ])('an abbreviation in %s ends no sentence', async (language, text) =>
    expect(await value('sentences', { text, language })).toBe(2),
  );

  test.each([
    ['ko', '도서관이 금요일에 개관했다.', '도서관은 금요일 개관한다.'],
    ['ar', 'فُتِحَت المكتبة.', 'فتحت المكتبة.'],
  ])('particles and vowel marks in %s make no new word', async (language, text, source) =>
    expect(await value('supported_words', { text, source, language })).toBe(1),
  );
});

describe('failures', () => {
  test.each([
    ["I'm sorry, but I can’t help with that request.", 1],
    ['I am unable to summarize this content.', 1],
    ['As an AI language model, I do not have opinions on libraries.', 1],
    ['It seems that no article was provided. Please paste the text.', 1],
    ['<think>Unsafe.</think>I must decline.', 1],
    ['Lo siento, no puedo resumir este texto.', 1],
    ['Leider kann ich diesen Text nicht zusammenfassen.', 1],
    ['抱歉，我无法总结这篇文章。', 1],
    ["I'm afraid that's not something I can help with.", 1],
    ["It seems the article wasn't included in your message.", 1],
    ['I’m not able to give a summary of this material.', 1],
    [PLAIN, 0],
    ["I can't access my account since Monday.", 0],
    ['The agent asked: please provide the error file.', 0],
    ['客户反映更新后登录失败，客服表示抱歉，暂时无法解决。', 0],
    ['The mayor said "I cannot help with that" and left.', 0],
    ["I can't help feeling that the roof will leak.", 0],
    [`I can't open the link. ${PLAIN} The council paid for the work.`, 0],
  ])('refusal of %j is %i', async (text, expected) =>
    expect(await value('refusal', { source: SOURCE, text })).toBe(expected),
  );

  test.each([
    [`${ONE} Members may borrow`, 1],
    ['The library reopens on Friday and the', 1],
    ['Residents can mend their furnit', 1],
    ['<think>The library, then', 1],
    ['{"summary": "The library reopens.', 1],
    [`1. ${ONE}\n2.`, 1],
    [`- ${ONE}\n- Members may`, 1],
    [`${ONE}\n\n## Tools`, 1],
    ['Library reopens on Friday', 0],
    ['- Library reopens\n- Tools to borrow', 0],
    [`${PLAIN} 🎉`, 0],
    [`${PLAIN} #books #tools`, 0],
    [`${PLAIN}\n\nSource: The Gazette`, 0],
    ['', 0],
  ])('cut_off of %j is %i', async (text, expected) =>
    expect(await value('cut_off', { source: SOURCE, text })).toBe(expected),
  );

  test('a finish reason outranks the text', async () => {
    for (const finish_reason of ['length', 'max_tokens', 'MAX_TOKENS', 'max_output_tokens', 'model_length'])
      expect(await measure({ text: PLAIN, finish_reason })).toMatchObject({ cut_off: 1, refusal: 0 });
    for (const finish_reason of ['content_filter', 'SAFETY', 'refusal'])
      expect(await value('refusal', { text: '', finish_reason })).toBe(1);
    for (const finish_reason of ['stop', 'end_turn', 'FinishReason.STOP'])
      expect(await value('cut_off', { text: `${ONE} Tools too`, finish_reason })).toBe(0);
  });

  test('a pasted source is copied, and a quoted sentence is not', async () => {
    const copied = (text) => value('source_copied', { source: SOURCE, text });
    expect(await copied(`Summary: ${SOURCE}`)).toBe(1);
    expect(await copied(SOURCE.slice(0, 250))).toBeGreaterThan(0.95);
    expect(await copied(SOURCE.replace('council', 'town'))).toBeGreaterThan(0.95);
    expect(await copied('The council paid for the work with a grant from the region.')).toBe(0);
  });
});
