/** The words that figures are written with, in lower case. */
export interface NumberWords {
  /** Words that add up to a number, as "twenty" and "three" do. */
  values: ReadonlyMap<string, number>;
  /** Words that multiply the number before them. */
  scales: ReadonlyMap<string, number>;
  /** Words that often mean no number ("one of them", "first"). Alone, they support a figure but state none. */
  vague: ReadonlyMap<string, number>;
  months: ReadonlyMap<string, number>;
}

/** Entries are separated by spaces, and spellings by slashes. Each counts on from the last, or from its `=`. */
function numbered(list: string): Map<string, number> {
  let value = 0;
  return new Map(
    list.split(/\s+/).flatMap((entry) => {
      const [spellings, given] = entry.split('=');
      value = given ? Number(given) : value + 1;
      return spellings.split('/').map((word): [string, number] => [word, value]);
    }),
  );
}

const english: NumberWords = {
  values: numbered(`zero=0 two=2 three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen twenty thirty=30 forty=40 fifty=50 sixty=60 seventy=70
    eighty=80 ninety=90`),
  scales: numbered(`dozen=12 hundred=100 thousand=1e3 lakh=1e5 million/mln/mn=1e6 crore=1e7 billion/bn=1e9
    trillion/tn=1e12`),
  vague: numbered(`one/first/once/single second/both/twice/couple/pair third fourth fifth sixth seventh eighth
    ninth tenth/decade eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth
    nineteenth twentieth thirtieth=30`),
  months: numbered(`january/jan february/feb march/mar april/apr may june/jun july/jul august/aug
    september/sep/sept october/oct november/nov december/dec`),
};

const spanish: NumberWords = {
  values: numbered(`cero=0 dos=2 tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince
    dieciséis diecisiete dieciocho diecinueve veinte veintiuno/veintiún/veintiuna veintidós veintitrés
    veinticuatro veinticinco veintiséis veintisiete veintiocho veintinueve treinta cuarenta=40 cincuenta=50
    sesenta=60 setenta=70 ochenta=80 noventa=90 cien/ciento=100 doscientos/doscientas=200
    trescientos/trescientas=300 cuatrocientos/cuatrocientas=400 quinientos/quinientas=500
    seiscientos/seiscientas=600 setecientos/setecientas=700 ochocientos/ochocientas=800
    novecientos/novecientas=900`),
  scales: numbered('docena=12 mil=1e3 millón/millones=1e6 billón/billones=1e12'),
  vague: numbered(`un/uno/una/primer/primero/primera segundo/segunda/ambos/ambas tercer/tercero/tercera
    cuarto/cuarta quinto/quinta`),
  months: numbered(
    'enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre',
  ),
};

/** The scales that follow digits in German, French, Italian, Portuguese, Dutch, Russian and East Asia. */
const other: NumberWords = {
  values: new Map(),
  scales: numbered(`十=10 百=100 tausend/tsd/mille/mila/mil/duizend/тыс/千/천=1e3 万/萬/만=1e4
    million/millionen/mio/millions/milione/milioni/milhão/milhões/miljoen/млн=1e6 亿/億/억=1e8
    milliarde/milliarden/mrd/milliard/milliards/miliardo/miliardi/bilhão/bilhões/miljard/млрд=1e9 兆/조=1e12`),
  vague: numbered('一 二/两 三 四 五 六 七 八 九'),
  months: new Map(),
};

export const NUMBER_WORDS = { english, spanish, other } as const;
