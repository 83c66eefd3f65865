import { stemmer } from 'stemmer';
import { syllable } from 'syllable';
import { type Language, wordList } from './language-rules.ts';
import { NUMBER_WORDS } from './number-words.ts';

// An apostrophe splits a word, so "didn't" arrives as "didn" and "t".
const NEGATIONS = `not no never nor neither none nobody nothing without cannot t
  dont doesnt didnt isnt arent wasnt werent cant couldnt wont wouldnt shouldnt hasnt havent hadnt`;

const PRONOUNS = [
  'i me my mine myself im ive',
  'we us our ours ourselves',
  'you your yours yourself yourselves',
  'he him his himself',
  'she her hers herself',
];

export const english: Language = {
  stopWords: wordList(`${NEGATIONS} ${PRONOUNS.join(' ')}
    it its itself they them their theirs themselves one
    a an the this that these those some any each every either both all few many much more most other such own same
    who whom whose which what when where why how whether
    am is are was were be been being have has had having do does did doing
    will would shall should can could may might must
    about above across after against along among around at before behind below between by down during for from
    in into of off on onto out over per since through to toward towards under until up upon via with within
    and or but so yet if then than because as while although though unless however
    again also just only even ever very too quite really still now here there once
    s d m n ll re ve don doesn didn isn aren wasn weren couldn wouldn shouldn hasn haven hadn ain ca wo`),
  negations: wordList(NEGATIONS),
  abbreviations:
    wordList(`mr mrs ms dr prof st jr sr vs mt gen gov sen rep lt col sgt capt rev approx dept fig
    jan feb aug sept oct nov dec`),
  backReferences: wordList(`he she they him her them his their it its these those
    but and also however so yet then meanwhile instead therefore moreover`),
  pronouns: PRONOUNS.map(wordList),
  numerals: [...wordList('zero one two three four five six seven eight nine ten eleven twelve')],
  numberWords: NUMBER_WORDS.english,
  hasDecimalPoint: true,
  hasPlainNames: true,
  stem: stemmer,
  readability: {
    syllables: syllable,
    ease: (wordsPerSentence, syllablesPerWord) =>
      206.835 - 1.015 * wordsPerSentence - 84.6 * syllablesPerWord,
  },
};
