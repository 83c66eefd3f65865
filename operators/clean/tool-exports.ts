// The rows that Langfuse, promptfoo and Label Studio export, under our names.
import { BUILT_IN_METRICS } from '../../lib/metrics/index.ts';
import { RESERVED_NAMES } from '../../schemas/names.ts';
import { conversationIn } from './chat.ts';
import { normalizeName, placeOf } from './field-names.ts';
import { digest } from './hash.ts';
import { type Fields, isFields, scalarText, structureIn } from './json.ts';
import { verdictIn } from './judge-values.ts';
import { Refusal } from './refusal.ts';
import type { InputSettings } from './values.ts';

const TAKEN_NAMES = new Set([...RESERVED_NAMES, ...BUILT_IN_METRICS.map(({ name }) => name)]);
/** Langfuse has end users' feedback and programs' scores under one `source`, so only the name tells them apart. */
const BY_USER = /thumb|feedback|(^|[\W_])(user|human|stars?|likes?)($|[\W_])/i;
const THUMB = /^(good|bad|(thumbs? ?)?(up|down))$/i;
/** The first is Mechanical Turk's. */
const RATER_KEYS = ['WorkerId', 'worker_id', 'annotator_id'];

const fieldsIn = (value: unknown): Fields => (isFields(value) ? value : {});
const listIn = (value: unknown): Fields[] => (Array.isArray(value) ? value.filter(isFields) : []);

/** An export cannot be edited to avoid a reserved name. */
function scoreName(name: unknown): string {
  return TAKEN_NAMES.has(name as string) ? `${name}_score` : scalarText(name);
}

/** Of a function's arguments or a template's variables, the longest text is the document. */
function documentIn(value: unknown): unknown {
  const structure = typeof value === 'string' ? structureIn(value) : value;
  if (conversationIn(structure) || typeof structure !== 'object' || structure === null) return value;
  const texts = (item: unknown): string[] =>
    typeof item === 'object' && item !== null
      ? Object.values(item).flatMap(texts)
      : typeof item === 'string'
        ? [item]
        : [];
  const candidates = Object.values(structure).flatMap((item) =>
    Array.isArray(item) ? texts(item).join('\n') : texts(item),
  );
  return candidates.reduce((longest, text) => (text.length > longest.length ? text : longest), '');
}

/** An answer in JSON stays JSON, as it would in `text`. */
function summaryIn(output: unknown): unknown {
  if (typeof output !== 'object' || conversationIn(output)) return output;
  const isMessage = [output]
    .flat()
    .some((item) => isFields(item) && ('role' in item || 'tool_calls' in item));
  return isMessage || output === null ? undefined : JSON.stringify(output);
}

/** A Langfuse observation or score, whichever way its export spells names and quotes cells; otherwise null. */
export function langfuseRow(record: Fields): Fields | null {
  if (!('traceId' in record || 'trace_id' in record)) return null;
  const isQuoted = typeof record.id === 'string' && record.id.startsWith('"');
  const cell = (value: unknown): unknown =>
    isQuoted && typeof value === 'string' && value.startsWith('"')
      ? [structureIn(`[${value}]`)].flat()[0]
      : value === ''
        ? null
        : value;
  const row = Object.fromEntries(
    Object.entries(record).map(([key, value]) => [normalizeName(key), cell(value)]),
  );
  const isScore = row.datatype != null && /^(API|EVAL|ANNOTATION)$/.test(scalarText(row.source));
  return isScore || (row.starttime != null && /^[A-Z]+$/.test(scalarText(row.type))) ? row : null;
}

function fromObservation(row: Fields): Fields {
  const text = summaryIn(row.output);
  if (row.type !== 'GENERATION' || row.level === 'ERROR' || text == null)
    throw new Refusal(
      'not-a-summary',
      'The observation is not a generation, or it failed, or it has no text.',
    );
  const prompt = row.promptname ? `${row.promptname}@${row.promptversion}` : undefined;
  return {
    id: row.id,
    time: row.starttime,
    source: documentIn(row.input),
    text,
    system: row.model ?? row.providedmodelname,
    tags: { name: row.name, environment: row.environment, prompt },
  };
}

function fromScore(row: Fields, { thumbs }: InputSettings): Fields {
  const name = scalarText(row.name);
  const isLabel = row.datatype === 'CATEGORICAL';
  const value = isLabel ? row.stringvalue : row.value;
  const feedback = { id: row.id, about: row.observationid ?? row.traceid, time: row.timestamp };
  if (row.source === 'EVAL' || (row.source === 'API' && !BY_USER.test(name)))
    return { ...feedback, scores: { [scoreName(name)]: value } };
  const rater = row.authoruserid ?? (row.source === 'API' ? row.userid : undefined);
  if (isLabel || (thumbs && BY_USER.test(name))) return { ...feedback, rater, thumb: value };
  const isThumb = /thumb/i.test(name) || (row.datatype === 'BOOLEAN' && BY_USER.test(name));
  return { ...feedback, rater, ...(isThumb ? { thumb: Number(value) > 0 } : { ratings: { [name]: value } }) };
}

function fromPromptfoo(row: Fields): Fields {
  const [provider, prompt, response, grading] = [
    row.provider,
    row.prompt,
    row.response,
    row.gradingResult,
  ].map(fieldsIn);
  const text = summaryIn(response.output);
  if (text == null) throw new Refusal('not-a-summary', 'The call failed, or it has no text.');
  // A prompt without a label of its own has its whole template as one.
  const label = scalarText(prompt.label);
  const promptName = Buffer.byteLength(label) <= 40 ? label : digest(label).slice(0, 8);
  const vars = Object.entries(fieldsIn(row.vars));
  const isReference = ([name]: [string, unknown]): boolean => placeOf(name)?.field === 'references';
  const results = listIn(grading.componentResults);
  const human = results.find(({ assertion }) => fieldsIn(assertion).type === 'human');
  // A person's rating overwrites the overall score.
  const scores = { ...(results.length > 0 && !human && { score: row.score }), ...fieldsIn(row.namedScores) };
  return {
    id: row.id,
    source: documentIn(Object.fromEntries(vars.filter((one) => !isReference(one)))) || prompt.raw,
    references: vars.find(isReference)?.[1],
    text,
    finish_reason: response.finishReason,
    system: `${provider.label || provider.id} ${promptName}`,
    scores: Object.fromEntries(Object.entries(scores).map(([name, value]) => [scoreName(name), value])),
    thumb: human?.pass,
  };
}

/** Label Studio's own templates call the document `text`, and the two answers `answer1` and `answer2`. */
export function fromTaskData({ answer1, answer2, ...data }: Fields): Fields {
  const hasSummary = Object.keys(data).some((key) => key !== 'text' && placeOf(key)?.field === 'text');
  const document = (hasSummary || answer1 !== undefined) && {
    text: undefined,
    document: data.document ?? data.text,
  };
  return { a: answer1, b: answer2, ...data, ...document };
}

/** What one control of a labelling form says. `rating_a` rates a side. */
export function fromControl(name: string, value: unknown): Fields | null {
  const { selected, rating, number } = fieldsIn(value);
  if (selected !== undefined) return { choice: { left: 'a', right: 'b' }[scalarText(selected)] ?? selected };
  const key = placeOf(name)?.field === 'ratings' ? name : `rating_${name}`;
  return (rating ?? number) === undefined ? null : { [key]: rating ?? number };
}

/** A row of Label Studio's CSV or JSON-MIN. Its time is the annotation's, not the text's. */
function fromAnnotation(record: Fields): Fields {
  const { annotation_id: _, lead_time: __, created_at: ___, updated_at: ____, ...data } = record;
  const read = ([name, value]: [string, unknown]): [string, unknown][] =>
    Object.entries(
      fromControl(name, [typeof value === 'string' ? structureIn(value) : value].flat()[0]) ?? {
        [name]: value,
      },
    );
  const row = fromTaskData(Object.fromEntries(Object.entries(data).flatMap(read)));
  const places = Object.keys(row).flatMap((key) => (row[key] === undefined ? [] : (placeOf(key) ?? [])));
  if (places.some(({ field }) => field === 'choice' || field === 'thumb')) return row;
  // A control of choices may have any name, so only its value shows what it is.
  const isPair = places.some(({ side, field }) => side || field === 'a');
  const isVote = (value: unknown): boolean =>
    isPair ? verdictIn(value) !== undefined : THUMB.test(scalarText(value));
  const votes = Object.keys(row).filter((key) => !placeOf(key) && isVote(row[key]));
  return votes.length === 1
    ? { ...row, [votes[0]]: undefined, [isPair ? 'choice' : 'thumb']: row[votes[0]] }
    : row;
}

/** Any other record is returned as it is. Throws a Refusal. */
export function fromTool(record: Fields, input: InputSettings): Fields {
  const langfuse = langfuseRow(record);
  if (langfuse) return langfuse.datatype == null ? fromObservation(langfuse) : fromScore(langfuse, input);
  if (isFields(record.provider) && isFields(record.prompt) && 'success' in record)
    return fromPromptfoo(record);
  if ('annotation_id' in record && 'lead_time' in record) return fromAnnotation(record);
  const rater = RATER_KEYS.find((key) => record[key] != null);
  return rater ? { worker: record[rater], ...record, [rater]: undefined } : record;
}
