// Separates what a model's output claims from how it is dressed.
import { type Block, readBlocks } from './markdown.ts';
import { isLabel, withoutClosing, withoutPreamble } from './pleasantries.ts';
import { unwrapJson, withoutReasoning } from './wrappers.ts';

export interface Claims {
  /** Plain text, with a line for each paragraph, list item and table row. */
  text: string;
  /**
   * `open`: it stops inside its reasoning or its JSON, or at a heading or a bullet.
   * `item`: it ends in a list or a table whose entries have no full stops.
   */
  ending: 'open' | 'item' | 'prose';
}

/** Anything that may be markup. Text without it is never parsed. */
const MARKUP =
  /[*_<[{|【◁]|\u20e3|```|`\w[^`\n ]*`|~~|&#?\w+;|:\/\/|www\.|(?:^|\n)[ \t]*(?:[#>•◦▪●]|[-+–]\s|\d{1,2}[.)](?:\s|$)|[-=]{3})|[:：](?:\n|$)/;
const FULL_STOP = /[.!?…。！？।۔؟]["'”’»)]*$/;

function endingOf(blocks: readonly Block[]): Claims['ending'] {
  const [before, last] = [blocks.at(-2), blocks.at(-1)];
  if (last && (last.text === '' || (last.kind === 'heading' && before))) return 'open';
  if (last?.kind === 'row') return 'item';
  return last?.kind === 'item' && !(before?.kind === 'item' && FULL_STOP.test(before.text))
    ? 'item'
    : 'prose';
}

export function readClaims(raw: string): Claims {
  if (!MARKUP.test(raw)) return { text: withoutClosing(withoutPreamble(raw)) || raw, ending: 'prose' };
  const answer = withoutReasoning(raw);
  const content = unwrapJson(answer.text);
  const blocks = readBlocks(withoutClosing(withoutPreamble(content.text)) || content.text);
  const join = (some: readonly Block[]): string => some.flatMap(({ text }) => text || []).join('\n');
  const body = join(blocks.filter(({ kind, text }) => kind !== 'heading' && !isLabel(text)));
  // A preamble may itself have been in markup. A text that is only a heading is measured as that.
  const text = withoutClosing(withoutPreamble(body)) || join(blocks);
  const isOpen = answer.isOpen || content.isOpen || blocks.some((block) => block.isOpen);
  return { text, ending: isOpen ? 'open' : endingOf(blocks) };
}
