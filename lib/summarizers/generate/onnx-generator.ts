import { readFile } from 'node:fs/promises';
import { Tokenizer } from '@huggingface/tokenizers';
import type { InferenceSession } from 'onnxruntime-web';
import type { Config } from '../../../schemas/config/index.ts';
import { messageOf, PlumblineError } from '../../../schemas/errors/index.ts';
import { modelFile } from '../../neural/model-files.ts';
import { loadOnnxRuntime, openSession } from '../../neural/onnx.ts';
import { countLetters } from '../../text/characters.ts';
import { english } from '../../text/english.ts';
import { countWords } from '../postprocess/budget.ts';
import { EncoderDecoder } from './encoder-decoder.ts';
import { type GenerationRequest, mostTokens, type TextGenerator } from './generator.ts';

const DEFAULT_MODEL = 'Xenova/t5-small';

/** More than any piece holds on average, so that a long source is cut before it is tokenized. */
const CHARACTERS_PER_PIECE = 10;

/** What we read of config.json and generation_config.json. */
interface ModelSettings {
  decoder_start_token_id: number;
  forced_bos_token_id?: number | null;
  eos_token_id: number | number[];
  max_position_embeddings?: number;
  n_positions?: number;
  task_specific_params?: { summarization?: { prefix?: string } };
}

/** The likeliest next piece that completes no trigram a second time, and is not among `banned`. */
export function likeliest(
  logits: Float32Array,
  written: readonly number[],
  banned: readonly number[],
): number {
  for (const piece of banned) logits[piece] = Number.NEGATIVE_INFINITY;
  for (let i = 2; i < written.length; i++) {
    const repeats = written[i - 2] === written.at(-2) && written[i - 1] === written.at(-1);
    if (repeats) logits[written[i]] = Number.NEGATIVE_INFINITY;
  }
  let best = 0;
  for (let piece = 1; piece < logits.length; piece++) if (logits[piece] > logits[best]) best = piece;
  return best;
}

/** Greedy decoding on one thread. */
class OnnxGenerator implements TextGenerator {
  readonly #model: EncoderDecoder;
  readonly #tokenizer: Tokenizer;
  readonly #settings: ModelSettings;
  readonly #summaryPrefix: string;
  readonly #window: number;

  constructor(model: EncoderDecoder, tokenizer: Tokenizer, settings: ModelSettings, prefix?: string) {
    this.#model = model;
    this.#tokenizer = tokenizer;
    this.#settings = settings;
    this.#summaryPrefix = prefix ?? settings.task_specific_params?.summarization?.prefix ?? '';
    this.#window = settings.max_position_embeddings ?? settings.n_positions ?? 512;
  }

  async generate(request: GenerationRequest): Promise<string> {
    const { opening, fewestWords, mostWords, vocabulary } = request;
    const { decoder_start_token_id: start, forced_bos_token_id: first, eos_token_id } = this.#settings;
    const ends = [eos_token_id].flat();
    const step = await this.#model.begin(this.#read(request));
    const forced = this.#tokenizer.encode(opening, { add_special_tokens: false }).ids;
    const written = [start, ...(first == null ? [] : [first]), ...forced].slice(0, this.#window);
    let text = opening;
    for (let read = 0; written.length < Math.min(this.#window, mostTokens(mostWords)); ) {
      const words = countWords(text, vocabulary);
      if (words > mostWords) break;
      const logits = await step(written.slice(read));
      read = written.length;
      const piece = likeliest(logits, written, words < fewestWords ? ends : []);
      if (ends.includes(piece)) break;
      written.push(piece);
      text = this.#spell(written);
    }
    return text;
  }

  close(): Promise<void> {
    return this.#model.close();
  }

  #spell(pieces: number[]): string {
    return this.#tokenizer.decode(pieces, { skip_special_tokens: true }).trim();
  }

  /** The input's pieces, cut to the model's window but still ending as an input does. */
  #read({ prefix, text, vocabulary }: GenerationRequest): number[] {
    const input = (prefix ?? this.#summaryPrefix) + text.slice(0, CHARACTERS_PER_PIECE * this.#window);
    const { ids } = this.#tokenizer.encode(input);
    // English may quote a foreign name. In another language, lost letters mean that the model never saw it.
    const lost = 1 - countLetters(this.#spell(ids)) / countLetters(input);
    if (lost > (vocabulary.language === english ? 0.2 : 0.002)) {
      const share = `${(100 * lost).toFixed(1)}%`;
      throw new PlumblineError(
        'unreadable-source',
        `The model has no piece for ${share} of the source's letters.`,
      );
    }
    return ids.length > this.#window ? [...ids.slice(0, this.#window - 1), ...ids.slice(-1)] : ids;
  }
}

export async function openOnnxGenerator({ summarize, encoder: { cache } }: Config): Promise<TextGenerator> {
  const { model = DEFAULT_MODEL, precision, prefix } = summarize;
  const read = async (name: string): Promise<Buffer> => readFile(await modelFile(model, name, cache));
  const readJson = async (name: string): Promise<object> => JSON.parse(String(await read(name)));
  try {
    const settings = { ...(await readJson('config.json')), ...(await readJson('generation_config.json')) };
    const tokenizer = new Tokenizer(
      await readJson('tokenizer.json'),
      await readJson('tokenizer_config.json'),
    );
    const onnx = await loadOnnxRuntime();
    const suffix = precision === 'int8' ? '_quantized' : '';
    const open = async (graph: string): Promise<InferenceSession> =>
      openSession(onnx, await read(`onnx/${graph}${suffix}.onnx`));
    const graphs = new EncoderDecoder(onnx, await open('encoder_model'), await open('decoder_model_merged'));
    return new OnnxGenerator(graphs, tokenizer, settings as ModelSettings, prefix);
  } catch (cause) {
    throw new PlumblineError('seq2seq-unavailable', `Cannot load the model ${model}: ${messageOf(cause)}.`, {
      cause,
    });
  }
}
