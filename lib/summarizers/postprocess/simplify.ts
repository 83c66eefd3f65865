// Deletes asides by punctuation and word lists, with no parser, so each rule takes only the clear cases.
import type { Deletion } from '../../../schemas/config/summarize.ts';
import { english } from '../../text/english.ts';
import { spanish } from '../../text/spanish.ts';
import type { Vocabulary } from '../../text/vocabulary.ts';
import { countWords } from './budget.ts';

/** Each is a part of a regular expression. */
interface Grammar {
  determiner: string;
  conjunction: string;
  accordingTo: string;
  said: string;
  that: string;
  denial: string;
  adverb: string;
  /** Only those whose phrase is usually optional: not "of", "to" or "without". */
  preposition: string;
  /** Words that are incomplete without the phrase after them. */
  needsComplement: string;
}

function anyOf(list: string): string {
  return `(?:${list.replace(/,\s+/g, '|')})`;
}

const ENGLISH: Grammar = {
  determiner: anyOf(`a, an, the, one of, his, her, its, their, who, which`),
  conjunction: anyOf(`and, or, but, nor`),
  accordingTo: anyOf(`according to`),
  said: anyOf(`said, says, told, added, reported, announced, explained, stated, noted`),
  that: 'that',
  denial: anyOf(`no, not, never, nobody, \\p{L}+n['’]t`),
  adverb: anyOf(`\\p{L}+(?:al|ent|ant|ate|ous|ed|ing|ive|ful|ab|ib|ear|ri)ly, sadly, luckily, lastly, however,
    meanwhile, moreover, furthermore, nevertheless, therefore, also, still, indeed, instead, besides, overall,
    anyway, in addition, in fact, of course, for example, for instance, as a result, on the other hand`),
  preposition: anyOf(`with, during, after, before, near, despite, amid, throughout, in, at, on`),
  needsComplement: anyOf(`been, being, were, while, when, still, remains?, depends?, rely, relies, based`),
};

const SPANISH: Grammar = {
  determiner: anyOf(`un, una, uno de, el, la, los, las, su, sus, que, quien`),
  conjunction: anyOf(`y, e, o, u, pero, ni`),
  accordingTo: anyOf(`según, de acuerdo con`),
  said: anyOf(`dijo, dijeron, afirmó, aseguró, explicó, señaló, añadió, informó, informaron,
    ha dicho, ha afirmado, ha asegurado, ha explicado, ha señalado`),
  that: 'que',
  denial: anyOf(`no, nunca, nadie`),
  adverb: anyOf(`\\p{L}{4}\\p{L}*mente, sin embargo, no obstante, además, asimismo, mientras tanto,
    por otro lado, por otra parte, por tanto, por ejemplo, de hecho, en cambio`),
  preposition: anyOf(`con, durante, tras, ante, mediante, pese a, en`),
  needsComplement: anyOf(`estar, están?, estaban?, sigue, cuenta, consiste, mientras`),
};

/** A deletion must leave at least this many words. */
const FEWEST_WORDS = 3;

/** In characters. Anything longer is not prose, and would make the rules slow. */
const LONGEST_SENTENCE = 1000;

const END = '(?= ?[.!?]?$)';
const ASIDE = '[^,;:"“”]{0,120}?';
const FEW_WORDS = "(?: [\\p{L}'’-]+){1,3}";
/** Words with no capital and no digit, and so no entity. */
const PLAIN_WORDS = '(?: \\p{Ll}+){1,4}';

function rulesOf(grammar: Grammar): Record<Deletion, RegExp[]> {
  const { determiner, conjunction, accordingTo, said, that, denial, adverb, preposition, needsComplement } =
    grammar;
  const capitalised = preposition.replace(/(?<=[:|])\p{L}/gu, (letter) => letter.toUpperCase());
  const speaker = `(?:\\p{L}[\\p{L}.'’-]* ){0,4}`;
  const when = `(?: ${preposition}${FEW_WORDS})?`;
  // A determiner, or soon a conjunction, after the second comma shows that the commas belong to a list.
  const notInList = `(?! ${determiner} | (?:[^ ,]+,? ){0,3}${conjunction} )`;
  const startsWithName = `(?<=^(?:[\\p{L}.'’-]+ ){0,3}\\p{Lu}[\\p{L}'’-]+)`;
  return {
    appositives: [
      new RegExp(`${startsWithName} ?, (?:${determiner} ${ASIDE}|\\d{1,3} ?),${notInList}`, 'u'),
      / ?\([^()]{1,120}\)/gu,
    ],
    attributions: [
      new RegExp(`^${accordingTo} ${ASIDE}, `, 'iu'),
      new RegExp(` ?, ${accordingTo} ${ASIDE}${END}`, 'u'),
      new RegExp(` ?, (?:${speaker}${said}|${said}(?! ${that} )${FEW_WORDS})${when}${END}`, 'u'),
      new RegExp(`^(?!${speaker}${denial} ${speaker}${said} )${speaker}${said} ${that} `, 'iu'),
    ],
    adverbs: [new RegExp(`^${adverb} ?, `, 'iu')],
    prepositions: [
      new RegExp(`^${capitalised}${PLAIN_WORDS} ?, `, 'u'),
      new RegExp(` ?, ${preposition}${PLAIN_WORDS}${END}`, 'u'),
      new RegExp(
        `(?<=(?:\\S+ ){4}\\p{L}{4,30})(?<! ${needsComplement}) ${preposition} ${determiner}(?: \\p{Ll}+){1,2}${END}`,
        'u',
      ),
    ],
  };
}

const RULES = new Map([
  [english, rulesOf(ENGLISH)],
  [spanish, rulesOf(SPANISH)],
]);

/** The sentence without those kinds of aside. There are rules for English and Spanish. */
export function deleteAsides(raw: string, kinds: readonly Deletion[], vocabulary: Vocabulary): string {
  const byKind = RULES.get(vocabulary.language);
  if (!byKind || raw.length > LONGEST_SENTENCE) return raw;
  let text = raw;
  // An opening adverb hides the name or the speaker that the other rules look for at the start.
  for (const kind of ['adverbs', 'attributions', 'appositives', 'prepositions'] as const) {
    for (const rule of kinds.includes(kind) ? byKind[kind] : []) {
      const shorter = text.replace(rule, '').trim();
      if (shorter === text || countWords(shorter, vocabulary) < FEWEST_WORDS) continue;
      text = shorter.replace(/^\p{Ll}(?!\p{Lu})/u, (letter) => letter.toUpperCase());
    }
  }
  return text;
}
