import MarkdownIt from 'markdown-it';
import { isCommonEnglish } from './common-words.ts';
import { isLabel } from './pleasantries.ts';
import { unwrapJson } from './wrappers.ts';

/** A stretch of text without its markup. */
export interface Block {
  kind: 'heading' | 'paragraph' | 'item' | 'row';
  text: string;
  /** It is from JSON that was cut off. */
  isOpen?: boolean;
}

type Token = ReturnType<typeof parser.parse>[number];

// Indented text is no code in a summary, and "[1]: …" is read with the citations.
const parser = new MarkdownIt().disable(['code', 'reference']);
const MOST_FENCES = 4;

/** HTML, the tags that prompts ask for and bullets that Markdown lacks, each with its Markdown. */
const RESPELLINGS: readonly [RegExp, string][] = [
  [/<(?:h[1-6]|title)\b[^<>]*>/gi, '\n\n# '],
  [/<li\b[^<>]*>\s*(?:<p>)?|^[ \t]*(?:[•◦▪●]|– |\d\ufe0f?\u20e3)/gim, '\n- '],
  [/<\/?(?:b|strong)>/gi, '**'],
  // A list number inside its item's bold label.
  [/^\*\*(\d{1,2}[.)] )(?=[^*\n]+(?::\*\*|\*\*:) *\S)/gm, '$1**'],
  [/<\/t[dh]>\s*<t[dh]\b[^<>]*>/gi, '; '],
  [/<sup>[\d,[\] ]+<\/sup>|<\/?(?:a|i|u|s|em|span|mark|code|su[bp])(?: \w+=[^<>]*)?>/gi, ''],
  [
    /<\/?(?:p|br|hr|div|[uo]l|li|h[1-6]|title|table|t[rdh]|thead|tbody|blockquote|html|body)\b[^<>]*>/gi,
    '\n\n',
  ],
  [/<\/?(?:final_?)?(?:summary|answer|output|response|result)>|<\|\w+\|>/gi, '\n\n'],
];

const URL = /(?:https?:\/\/|www\.)[^\s<>()]*[^\s<>().,;:!?]/g;
const CITATION = / ?(?:\[(?:\^|(?:doc|source|ref) ?)?\d{1,3}(?:[,–-] ?\d{1,3})*\]|【\d[^【】]*】)/gi;
/** Forums give ages in brackets too: "my brother [24]". */
const SURE_CITATION = /[.,;。] ?\[\d|\[(?:\d\b|\^|doc|source|ref)|【/i;
const FOOTNOTE = /^\[\^?\d{1,3}\]:.*|^(?:sources?|references?): *(?:https?:|\[).*/gim;
/** Marks a link's words until it is known whether they belong to a sentence. */
const [LINK_START, LINK_END] = ['\ufdd0', '\ufdd1'];
const CITING_LINK =
  / ?\((?:\w+:? )?(?:\ufdd0[^\ufdd0]*?\ufdd1[,; ]*)+\)| ?\ufdd0(?:\[?\d*\]?|source|link)\ufdd1|(?<=[.!?]) ?\ufdd0[^\ufdd0]*\ufdd1\.?$/gim;

function plainText(tokens: readonly Token[]): string {
  const parts = tokens.map(({ type, content }) => {
    if (type.endsWith('break')) return '\n';
    if (type.startsWith('link')) return type === 'link_open' ? LINK_START : LINK_END;
    return type === 'image' ? '' : content;
  });
  const text = parts.join('').replace(URL, LINK_START + LINK_END);
  return text.replace(CITING_LINK, '').replaceAll(LINK_START, '').replaceAll(LINK_END, '').trim();
}

/** One line of a paragraph. Bold words that stand alone, or as a label before the line, are a heading. */
function readLine(line: readonly Token[], kind: Block['kind']): Block {
  const text = plainText(line);
  if (line[0]?.type !== 'strong_open') return { kind, text };
  const close = line.findIndex(({ type }) => type === 'strong_close');
  const bold = plainText(line.slice(0, close));
  const rest = text.slice(bold.length);
  if (/^:?$/.test(rest)) {
    const isClaim = /[.!?。]$/.test(bold) || (kind === 'item' && !text.endsWith(':'));
    return { kind: isClaim ? kind : 'heading', text };
  }
  // A label that may be a name or a figure says whom or what the line is about, and stays.
  const words = bold.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const isHeading =
    (bold.endsWith(':') || rest[0] === ':') && (isLabel(bold) || words.every(isCommonEnglish));
  return { kind, text: isHeading ? rest.replace(/^:?\s*/, '') : text };
}

function linesOf({ children }: Token): Token[][] {
  const lines: Token[][] = [[]];
  for (const token of children ?? []) {
    if (token.type.endsWith('break')) lines.push([]);
    else if (token.type !== 'text' || token.content !== '') lines[lines.length - 1].push(token);
  }
  return lines;
}

function parse(markdown: string, fences: number): Block[] {
  const tokens = parser.parse(markdown, {});
  const blocks: Block[] = [];
  let cells: string[] = [];
  let items = 0;
  for (const [t, token] of tokens.entries()) {
    const [before, next] = [tokens[t - 1], tokens[t + 1]];
    if (token.type === 'fence' && fences < MOST_FENCES) {
      const { text, isOpen } = unwrapJson(token.content.trim());
      for (const block of parse(text, fences + 1)) blocks.push({ ...block, isOpen });
    } else if (token.tag === 'li') {
      items += token.nesting;
      if (token.nesting > 0 && next.type === 'list_item_close') blocks.push({ kind: 'item', text: '' });
    } else if (token.type === 'tr_close') {
      blocks.push({ kind: before.tag === 'th' ? 'heading' : 'row', text: cells.filter(Boolean).join('; ') });
      cells = [];
    } else if (token.type === 'inline') {
      if (/^t[dh]$/.test(before.tag)) cells.push(plainText(token.children ?? []));
      // A rule straight after a paragraph makes it a heading in Markdown, which is seldom meant.
      else if (before.type === 'heading_open' && !(before.markup === '-' && /[.!?。]/.test(token.content)))
        blocks.push({ kind: 'heading', text: plainText(token.children ?? []) });
      else {
        const lines = linesOf(token).map((line) => readLine(line, items > 0 ? 'item' : 'paragraph'));
        for (const line of lines) if (line.text) blocks.push(line);
      }
    }
  }
  return blocks;
}

export function readBlocks(raw: string): Block[] {
  let markdown = RESPELLINGS.reduce((text, [pattern, spelling]) => text.replace(pattern, spelling), raw);
  markdown = markdown.replace(FOOTNOTE, '');
  // A lone "3. Juni…" or "1999. That year…" opens no list.
  if (markdown.match(/^[ \t]*\d+[.)](?:\s|$)/gm)?.length === 1)
    markdown = markdown.replace(/^(?!1\D)(\d+)(?=[.)] )/m, '$1\\');
  const blocks = parse(markdown, 0);
  if (!SURE_CITATION.test(raw)) return blocks;
  return blocks.map((block) => ({ ...block, text: block.text.replace(CITATION, '').trim() }));
}
