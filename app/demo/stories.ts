// The simulated sources: short local news items, made from templates filled with random details.
import type { Random } from '../../lib/statistics/random.ts';

/** One fact, as the source states it, shortened, and paraphrased. */
interface Fact {
  original: string;
  brief: string;
  reworded: string;
}

export interface Story {
  /** Opens the source and each summary, so that no text of one story can be a text of another. */
  slug: string;
  title: string;
  source: string;
  /** The most important first. */
  facts: Fact[];
  /** True to the source, but not worth a place in a summary. */
  asides: string[];
  /** Claims that the source does not make. */
  inventions: string[];
}

interface Template {
  title: string;
  /** Each is `original | brief | reworded`. */
  facts: string[];
}

const TEMPLATES: Template[] = [
  {
    title: '{town} {route} closed by {weather}',
    facts: [
      'The {route} between {town} and {place} was closed on {day} after {weather} damaged {small} sections of it. | The {route} between {town} and {place} closed on {day} after {weather}. | Damage from {weather} has cut the {route} from {town} to {place}.',
      'Engineers for the {body} said that repairs would take about {weeks} weeks and cost {money}. | Repairs will take {weeks} weeks and cost {money}. | Mending it is a {weeks}-week job priced at {money}.',
      'Some {count} people make the journey daily, and replacement buses will run every {minutes} minutes. | Replacement buses will run every {minutes} minutes for {count} people. | The {count} daily travellers get a bus every {minutes} minutes.',
      'An inspection in {month} had already found cracks, but the work was put off for lack of funds. | An inspection in {month} had found cracks. | Cracks had been known about since {month}.',
    ],
  },
  {
    title: '{town} {trade} to expand',
    facts: [
      'A {trade} in {town} announced on {day} that it will open a second site at {place} and take on {count} workers. | A {trade} in {town} will open a site at {place} with {count} workers. | {place} is to gain {count} jobs as a {town} {trade} grows.',
      'The project, which should be finished by {month}, is backed by a loan of {money} from the {body}. | The {body} is backing the project with a loan of {money}. | It is borrowing {money} from the {body}.',
      'Orders have risen by {percent} percent in a year, and customers now wait up to {weeks} weeks for delivery. | Orders have risen by {percent} percent in a year. | Demand is up {percent} percent on last year.',
      'Neighbours have lodged {small} objections, most of them about lorries arriving at night. | Neighbours lodged {small} objections about lorries. | Night traffic worries those who live nearby.',
    ],
  },
  {
    title: 'Water warning in {town}',
    facts: [
      'About {count} households in {town} were told on {day} to boil their tap water after {weather} flooded the treatment works. | {count} households in {town} must boil their tap water after {weather}. | Tap water is unsafe in {count} {town} homes since {weather} hit the works.',
      'The {body} expects the warning to stay in place for {weeks} weeks while the filters are replaced. | The warning will stay for {weeks} weeks while filters are replaced. | Fitting new filters should take {weeks} weeks.',
      'Bottled water is being handed out at the {venue} in {place}, where queues have lasted up to {minutes} minutes. | Bottled water is handed out at the {venue} in {place}. | Residents can collect bottles from the {place} {venue}.',
      'Those affected will have {percent} percent taken off their bills in {month}, at a total cost of {money}. | Bills in {month} will be cut by {percent} percent. | A {percent} percent refund follows in {month}.',
    ],
  },
  {
    title: '{town} {venue} saved from closure',
    facts: [
      'The {venue} in {town} will stay open after a campaign raised {money}, the {body} confirmed on {day}. | The {venue} in {town} will stay open after a campaign raised {money}. | Donations of {money} have rescued the {town} {venue}.',
      'It had been due to shut in {month} because the number of visitors had fallen by {percent} percent. | It was due to shut in {month} as visitors fell by {percent} percent. | A {percent} percent drop in visits had nearly closed it.',
      'From now on {small} volunteers will run the building, and a {trade} from {place} will pay for the heating. | {small} volunteers will run the building. | Its staff will be {small} unpaid helpers.',
      'More than {count} people signed a petition, which was delivered after only {weeks} weeks. | More than {count} people signed a petition. | A petition drew over {count} names.',
    ],
  },
  {
    title: '{town} {trade} recalls its goods',
    facts: [
      'A {trade} based in {town} recalled {count} items on {day} because their labels carried the wrong safety warning. | A {trade} in {town} recalled {count} items with the wrong safety warning. | Mislabelling has forced a {town} {trade} to take back {count} products.',
      'Anyone who has bought one since {month} can return it within {weeks} weeks for a full refund. | Anyone who bought one since {month} can return it for a refund. | Buyers have {weeks} weeks to get their money back.',
      'The fault was traced to a printer at its {place} depot, which ran unchecked for {minutes} minutes. | The fault was traced to a printer at its {place} depot. | A faulty machine in {place} was to blame.',
      'The {body} has received {small} complaints and could impose a fine of up to {money}. | The {body} could impose a fine of {money}. | The penalty may reach {money}.',
    ],
  },
  {
    title: 'Fares to rise on the {town} {route}',
    facts: [
      'Fares on the {route} from {town} to {place} will rise by {percent} percent in {month}, the {body} decided on {day}. | Fares on the {route} from {town} to {place} will rise by {percent} percent. | Using the {town} {route} will cost {percent} percent more from {month}.',
      'The increase is meant to fill a gap of {money} that was left by {weather} last winter. | The increase will fill a gap of {money}. | The aim is to cover a {money} shortfall.',
      'Children and pensioners, who hold {count} passes between them, will go on paying the old price. | Children and pensioners will pay the old price. | The young and the retired are exempt.',
      'In return, the evening timetable gains {small} services, which will leave every {minutes} minutes. | The evening timetable gains {small} services. | There will be {small} more late departures.',
    ],
  },
];

const ASIDES = [
  'The news was first reported by the {place} community newsletter.',
  'A spokesperson for the {body} thanked residents for their patience.',
  '{town} holds its weekly market on {day}, as it has for generations.',
  'A public meeting at the {venue} lasted {minutes} minutes and was well attended.',
  'Further details are posted on the notice board outside the {venue}.',
  'One shopkeeper said that people in {town} had talked of little else all week.',
];

const INVENTIONS = [
  'Police arrested {small} suspects near {place}.',
  'The mayor has resigned over the affair.',
  'A {trade} in {place} is suing for {money}.',
  'At least {count} tourists cancelled their holidays.',
  'Ministers promised a national inquiry by {month}.',
  'House prices dropped {percent} percent overnight.',
];

export function pick<T>(random: Random, choices: readonly T[]): T {
  return choices[Math.floor(random() * choices.length)];
}

const oneOf = (choices: string): ((random: Random) => string) => {
  const list = choices.split(', ');
  return (random) => pick(random, list);
};
const between = (low: number, high: number): ((random: Random) => string) => {
  return (random) => String(low + Math.floor(random() * (high - low + 1)));
};
const nameStart = oneOf(
  'Alder, Ash, Birch, Black, Bram, Clay, Cold, Crow, Elm, Fair, Fern, Glen, Green, Hart, Hazel, High, Kings, Lark, Long, Marl, Mill, Nether, Oak, Raven, Red, Rush, Salt, Stone, Thorn, West',
);
const nameEnd = oneOf(
  'borough, bourne, bridge, brook, bury, combe, cliff, dale, field, ford, gate, ham, haven, holme, hurst, ley, marsh, mere, mouth, stead, ton, wick, wood, worth',
);
const placeName = (random: Random): string => nameStart(random) + nameEnd(random);
const thousands = between(20, 999);

const PLACEHOLDERS: Record<string, (random: Random) => string> = {
  town: placeName,
  place: placeName,
  route: oneOf('railway, ferry route, tramway, coast line, cable car, branch line'),
  weather: oneOf('heavy rain, a storm, a landslide, high tides, melting snow, a cloudburst'),
  trade: oneOf('bakery, brewery, dairy, furniture maker, bicycle factory, paper mill, toy maker, cannery'),
  venue: oneOf('library, swimming pool, theatre, museum, sports hall, cinema, youth club'),
  body: oneOf('county council, regional authority, district board, town council, public works office'),
  day: oneOf('Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday'),
  month: oneOf('January, February, March, April, May, June, July, September, October, November'),
  small: between(3, 29),
  weeks: between(2, 26),
  minutes: between(10, 95),
  percent: between(4, 60),
  count: between(120, 9800),
  money: (random) => `€${thousands(random)},000`,
};

/** Fills templates. A placeholder's value is drawn at its first use, and then reused. */
function filler(random: Random): (template: string) => string {
  const drawn: Record<string, string> = {};
  return (template) =>
    template.replace(/\{(\w+)\}/g, (_, name: string) => {
      drawn[name] ??= PLACEHOLDERS[name](random);
      return drawn[name];
    });
}

export function drawStory(random: Random, number: number): Story {
  const story = pick(random, TEMPLATES);
  const fill = filler(random);
  const facts = story.facts.map((forms): Fact => {
    const [original, brief, reworded] = fill(forms).split(' | ');
    return { original, brief, reworded };
  });
  const firstAside = Math.floor(random() * (ASIDES.length - 2));
  const asides = ASIDES.slice(firstAside, firstAside + 3).map(fill);
  // An aside may come before any fact, so that the first sentences are not always the best summary.
  const sentences = facts.map((fact) => fact.original);
  for (const aside of asides) sentences.splice(Math.floor(random() * (sentences.length + 1)), 0, aside);
  const inventions = [pick(random, INVENTIONS), pick(random, INVENTIONS)].map(filler(random));
  const slug = `Bulletin ${number}:`;
  return {
    slug,
    title: fill(story.title),
    source: `${slug} ${sentences.join(' ')}`,
    facts,
    asides,
    inventions,
  };
}
