import { type Language, wordList } from './language-rules.ts';
import { NUMBER_WORDS } from './number-words.ts';

const NEGATIONS = 'no ni nunca jamás nadie nada ningún ninguna ninguno tampoco sin';

/** Each run of vowels is a syllable, and one more for each hiatus: two open or stressed vowels that meet. */
function syllables(word: string): number {
  const runs = word.match(/[aeiouáéíóúü]+/g)?.length ?? 0;
  return runs + (word.match(/[aeoáéíóú](?=[aeoáéíóú])/g)?.length ?? 0);
}

/** A light stemmer: it drops accents, and the endings of number and gender. */
function stem(word: string): string {
  const plain = word.normalize('NFD').replaceAll('\u0301', '').normalize('NFC');
  return plain.length < 5 ? plain : plain.replace(/ces$/, 'z').replace(/[aeo]s?$/, '');
}

export const spanish: Language = {
  stopWords: wordList(`${NEGATIONS}
    el la lo los las un una uno unos unas al del este esta esto estos estas ese esa eso esos esas aquel aquella
    yo tú él ella ello ellos ellas usted ustedes nosotros nosotras vosotros me te se nos os le les mí ti sí
    mi mis tu tus su sus nuestro nuestra nuestros nuestras
    que qué quien quién quienes cual cuál cuales cuyo cuya cuando cuándo donde dónde como cómo cuanto
    a ante bajo con contra de desde durante en entre hacia hasta para por según sobre tras
    y e o u pero sino aunque porque pues si mientras además también ya aún muy más menos tan así solo aquí allí
    todo toda todos todas otro otra otros otras mismo misma cada algo algún alguna algunos algunas mucho muchos
    ser es son soy era eran fue fueron sea sean será serán sido siendo estar está están estoy estaba estaban
    haber he has ha han hemos hay había habían haya habrá`),
  negations: wordList(NEGATIONS),
  abbreviations: wordList('sr sra srta dr dra ud uds prof av pág núm art ee'),
  backReferences: wordList(
    'él ella ellos ellas ello eso esto su sus pero y además también entonces asimismo',
  ),
  // Spanish mostly leaves its subject pronouns out, so their absence from a source shows nothing.
  pronouns: [],
  numerals: [...wordList('cero uno dos tres cuatro cinco seis siete ocho nueve diez once doce')],
  numberWords: NUMBER_WORDS.spanish,
  hasPlainNames: true,
  stem,
  readability: {
    syllables,
    // Fernández Huerta's adaptation of Flesch's formula.
    ease: (wordsPerSentence, syllablesPerWord) => 206.84 - 1.02 * wordsPerSentence - 60 * syllablesPerWord,
  },
};
