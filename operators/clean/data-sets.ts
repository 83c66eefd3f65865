// Public data sets that need restructuring. Those that only rename fields are in field-names.ts.
import { type Fields, isFields, structureIn } from './json.ts';

/** A row of OpenAI's summarize_from_feedback, with the post's id and its `ref` summary if it has one. */
export function openAiPost(record: Fields): { post: unknown; reference: unknown } | null {
  const summaries = record.summaries ?? [record.summary];
  if (!isFields(record.info) || !Array.isArray(summaries) || !summaries.every(isFields)) return null;
  return { post: record.info.id, reference: summaries.find(({ policy }) => policy === 'ref')?.text };
}

function fromOpenAi(record: Fields, reference: unknown): Fields {
  const { info, summaries, summary, choice, worker, batch, split, extra: _, ...rest } = record;
  const { id, post, article, title, subreddit, site } = info as Fields;
  const shared = {
    request: id,
    source: post ?? article,
    title,
    references: reference,
    rater: worker,
    tags: { batch, split, subreddit, site },
  };
  const side = ({ text, policy }: Fields): Fields => ({ text, system: policy });
  if (Array.isArray(summaries)) {
    const [a, b] = summaries.map(side);
    return { ...shared, a, b, choice: choice === 0 || choice === 1 ? 'ab'[choice] : choice, ...rest };
  }
  const { axes } = summary as Fields;
  // `compatible`, among the axes, is a yes or no rather than a rating.
  const ratings = Object.entries(axes ?? {}).filter(([, value]) => typeof value === 'number');
  return { ...shared, ...side(summary as Fields), ratings: Object.fromEntries(ratings), ...rest };
}

const LAST_TURN = /^(.*)\n\nAssistant:(.*)$/s;

function fromPreference(record: Fields): Fields {
  const { chosen, rejected, prompt, source } = record;
  const [a, b] = [chosen, rejected].map((text) => (typeof text === 'string' ? LAST_TURN.exec(text) : null));
  // Anthropic's hh-rlhf repeats the whole dialogue in both texts.
  if (a && b && a[1] === b[1]) return { source: a[1], ...record, chosen: a[2], rejected: b[2], choice: 'a' };
  // Beside a prompt, `source` often names the data set that the row was taken from.
  const isLabel = prompt != null && typeof source === 'string' && /^\S{1,100}$/.test(source);
  return { choice: 'a', ...record, ...(isLabel && { source: undefined, 'tags.source': source }) };
}

/** The arena's CSV export has a column per outcome, and each text as a JSON list of turns. */
function fromArenaTable(record: Fields): Fields {
  const { winner_model_a: a, winner_model_b: b, winner_tie: tie, ...rest } = record;
  for (const key of ['response_a', 'response_b']) {
    const turns = typeof rest[key] === 'string' ? structureIn(rest[key]) : rest[key];
    if (Array.isArray(turns)) rest[key] = turns.at(-1) ?? '';
  }
  return {
    choice: ['a', 'b', 'tie'][[a, b, tie].findIndex((won) => won === 1 || won === '1' || won === true)],
    ...rest,
  };
}

function fromArena(record: Fields): Fields {
  const { judge, ...rest } = record;
  return typeof judge === 'string' && Number.isNaN(Number(judge)) ? { rater: judge, ...rest } : record;
}

/** The record under names that field-names.ts knows; any other record as it is. */
export function fromDataSet(record: Fields): Fields {
  const openAi = record.info === undefined ? null : openAiPost(record);
  if (openAi) return fromOpenAi(record, openAi.reference);
  if (record.chosen != null && record.rejected != null) return fromPreference(record);
  if (record.winner_model_a !== undefined) return fromArenaTable(record);
  return record.model_a === undefined ? record : fromArena(record);
}
