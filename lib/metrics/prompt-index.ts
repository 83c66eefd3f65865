import type { Prompt } from '../../schemas/rows.ts';
import { bleuTokens } from '../text/bleu.ts';
import { readClaims } from '../text/claims.ts';
import { Text } from '../text/text.ts';
import type { Vocabulary } from '../text/vocabulary.ts';
import type { Need } from './needs.ts';
import type { SourceIndex } from './source-index.ts';

/** A prompt, tokenized once for all the texts that answer it. Absent parts are empty, and false in `has`. */
export class PromptIndex {
  readonly prompt: Prompt;
  readonly vocabulary: Vocabulary;
  readonly source: SourceIndex;
  readonly references: readonly Text[];
  readonly bleuReferences: readonly Int32Array[];
  readonly title: Text;
  readonly query: Text;
  readonly keywords: readonly Text[];
  readonly entities: readonly Text[];
  readonly has: Readonly<Partial<Record<Need, boolean>>>;

  constructor(prompt: Prompt, source: SourceIndex) {
    const { vocabulary } = source.text;
    const read = (raw: string): Text => new Text(raw, vocabulary);
    const readAll = (raws: readonly string[] = []): Text[] => raws.filter((raw) => raw !== '').map(read);
    this.prompt = prompt;
    this.vocabulary = vocabulary;
    this.source = source;
    this.references = readAll(prompt.references.map((raw) => readClaims(raw).text));
    this.bleuReferences = this.references.map(({ raw }) => bleuTokens(raw, vocabulary));
    this.title = read(prompt.title ?? '');
    this.query = read(prompt.query ?? '');
    this.keywords = readAll(prompt.controls?.keywords);
    this.entities = readAll(prompt.controls?.entities);
    this.has = {
      source: source.characters > 0,
      references: this.references.length > 0,
      title: this.title.raw !== '',
      query: this.query.raw !== '',
      'controls.keywords': this.keywords.length > 0,
      'controls.entities': this.entities.length > 0,
      'controls.words': (prompt.controls?.words ?? 0) > 0,
    };
  }

  /** Compares words, so that spacing and capitals make no difference. */
  isReference({ words }: Text): boolean {
    const isSame = (other: Int32Array): boolean =>
      other.length === words.length && other.every((word, i) => word === words[i]);
    return words.length > 0 && this.references.some((reference) => isSame(reference.words));
  }
}
