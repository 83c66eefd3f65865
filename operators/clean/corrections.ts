// Where a record, taken by its fields' names alone, would be misread. Each correction returns the entries
// themselves if it has nothing to change. None of them changes the record's hash: see conform.ts.
import { conversationIn, finishReasonIn, messagesIn, promptOf, untilTurn } from './chat.ts';
import { type Entry, isBlank } from './entries.ts';
import { normalizeName, type Place, placeOf } from './field-names.ts';
import { isFields, scalarText, structureIn } from './json.ts';

const SOURCE = placeOf('source') as Place;
const SOURCE_TAG = placeOf('tags.source') as Place;
const FINISH_REASON = placeOf('finish_reason') as Place;
const MOST_CANDIDATES = 5;
const INSTRUCTION = /^\W*(please\b|summari[sz]e|write|you are|give|condense|tl;?dr)|\{\{?\s*\w+\s*\}/i;

/** Chats in any wrapping, and lists of documents as JSON in a string. */
function unwrapped({ place: { field, part }, value }: Entry): unknown {
  if (part !== null || (field !== 'text' && field !== 'source' && field !== 'references')) return value;
  if (typeof value === 'string' && !/^\s*[[{]/.test(value)) return value;
  const list = field !== 'text' && typeof value === 'string' ? structureIn(value) : null;
  if (Array.isArray(list) && list.every((item) => typeof item === 'string')) return list;
  const isPlainChat = messagesIn(value)?.every(
    ({ content }) => typeof content === 'string' && content !== '',
  );
  return field === 'references' || isPlainChat ? value : (conversationIn(value) ?? value);
}

function withValues(entries: Entry[], change: (entry: Entry) => unknown): Entry[] {
  let changed = entries;
  for (const [i, entry] of entries.entries()) {
    const value = change(entry);
    if (Object.is(value, entry.value)) continue;
    if (changed === entries) changed = [...entries];
    changed[i] = { ...entry, value };
  }
  return changed;
}

function textsOf({ value }: Entry): string[] {
  const messages = messagesIn(value);
  return messages
    ? [promptOf(messages)]
    : [value].flat().map((item) => (typeof item === 'string' ? item.trim() : ''));
}

/** The name of a publisher or data set, or an address: a few words that end no sentence. */
function isLabel(entry: Entry): boolean {
  return textsOf(entry).every(
    (text) =>
      text.length <= 300 &&
      text.split(/\s+/).length <= 6 &&
      !/[^\n]{25}[.!?]$|[。！？\n]|\s\p{Ll}+[.!?]$/u.test(text),
  );
}

/** Whether `later`, a less preferred name for the source, holds the document where `first` does not. */
function isDocumentInstead(first: Entry, later: Entry): boolean {
  const [text, other] = [first, later].map((entry) => textsOf(entry).join('\n'));
  if (normalizeName(first.key) === 'prompt')
    return (
      other !== '' &&
      !text.includes(other.slice(0, 200)) &&
      (other.length > text.length || INSTRUCTION.test(text))
    );
  if (!isLabel(first)) return false;
  if (normalizeName(later.key) === 'prompt') return other.length > 3 * text.length;
  return !isLabel(later) || other.length > text.length;
}

/** `source` may name a publisher, and `prompt` hold only the instruction, beside the document itself. */
function withDocument(entries: Entry[]): Entry[] {
  const given = (field: string): Entry[] =>
    entries.filter(
      ({ place, value }) =>
        place.field === field && !place.side && place.part === null && !isBlank(value) && !isFields(value),
    );
  const [sources, texts] = [
    given('source').slice(0, MOST_CANDIDATES),
    given('text').filter(({ value }) => typeof value === 'string'),
  ];
  const [first] = sources;
  if (!first || first.place.rank < 0 || (sources.length < 2 && texts.length < 2)) return entries;
  let document = sources.reduce((best, next) => (isDocumentInstead(best, next) ? next : best));
  // Beside `summary` and a source that is only a label, `text` is the document.
  const isTextDocument =
    texts.length > 1 && texts[0].place.rank === 0 && isLabel(document) && !isLabel(texts[0]);
  if (isTextDocument && textsOf(texts[0])[0].length > textsOf(texts[1])[0].length) document = texts[0];
  if (document === first) return entries;
  const isTag =
    first.place.rank <= 1 && typeof first.value === 'string' && Buffer.byteLength(first.value) <= 128;
  const rest = entries.filter((entry) => entry !== document && !(isTag && entry === first));
  return [{ ...document, place: SOURCE }, ...rest, ...(isTag ? [{ ...first, place: SOURCE_TAG }] : [])];
}

/** Unless the prompt is the source, `prompt_id` names a template that many requests share. */
function withoutTemplateId(entries: Entry[]): Entry[] {
  const id = entries.find(
    ({ place, key }) => place.field === 'request' && place.rank > 0 && normalizeName(key) === 'promptid',
  );
  const source = id && entries.find(({ place, value }) => place.field === 'source' && !isBlank(value));
  return source && normalizeName(source.key) !== 'prompt' ? entries.filter((entry) => entry !== id) : entries;
}

/** The finish reasons inside response bodies, which unwrapping would lose. */
function finishReasonsOf(entries: Entry[]): Entry[] {
  return entries.flatMap(({ key, place: { field, side }, value }) => {
    const reason = field === 'text' && finishReasonIn(value);
    return reason ? [{ key, place: { ...FINISH_REASON, side }, value: reason }] : [];
  });
}

/** `turn` says which answers of two conversations were voted on. `item` tells apart outputs that share an id. */
export function corrected(entries: Entry[], turn: number, item: number | undefined): Entry[] {
  const read = (entry: Entry): unknown => {
    const { place } = entry;
    if (place.field === 'id' && item !== undefined && scalarText(entry.value))
      return `${entry.value}:${item}`;
    const value = unwrapped(entry);
    const messages = place.side && place.field === 'text' ? messagesIn(value) : null;
    return (messages && untilTurn(messages, turn)) ?? value;
  };
  const plain = withValues(entries, read);
  // They come last, so that the record's own `finish_reason` wins.
  return withoutTemplateId(
    withDocument(plain === entries ? entries : [...plain, ...finishReasonsOf(entries)]),
  );
}
