import { readFile } from 'node:fs/promises';
import { Tokenizer } from '@huggingface/tokenizers';
import type { InferenceSession } from 'onnxruntime-web';
import type { Config } from '../../../schemas/config/index.ts';
import { messageOf, PlumblineError } from '../../../schemas/errors/index.ts';
import { modelFile } from '../../neural/model-files.ts';
import { loadOnnxRuntime, type OnnxRuntime, openSession } from '../../neural/onnx.ts';
import { countLetters } from '../../text/characters.ts';
import { english } from '../../text/english.ts';
import { countWords } from '../postprocess/budget.ts';
import { type Graphs, startDecoding } from './encoder-decoder.ts';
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
function greedyGenerator(
  onnx: OnnxRuntime,
  graphs: Graphs,
  tokenizer: Tokenizer,
  settings: ModelSettings,
  ownPrefix = settings.task_specific_params?.summarization?.prefix ?? '',
): TextGenerator {
  const window = settings.max_position_embeddings ?? settings.n_positions ?? 512;

  function spell(pieces: number[]): string {
    return tokenizer.decode(pieces, { skip_special_tokens: true }).trim();
  }

  /** The input's pieces, cut to the model's window but still ending as an input does. */
  function inputPieces({ prefix, text, vocabulary }: GenerationRequest): number[] {
    const input = (prefix ?? ownPrefix) + text.slice(0, CHARACTERS_PER_PIECE * window);
    const { ids } = tokenizer.encode(input);
    // English may quote a foreign name. In another language, lost letters mean that the model never saw it.
    const lost = 1 - countLetters(spell(ids)) / countLetters(input);
    if (lost > (vocabulary.language === english ? 0.2 : 0.002)) {
      const share = `${(100 * lost).toFixed(1)}%`;
      throw new PlumblineError(
        'unreadable-source',
        `The model has no piece for ${share} of the source's letters.`,
      );
    }
    return ids.length > window ? [...ids.slice(0, window - 1), ...ids.slice(-1)] : ids;
  }

  async function generate(request: GenerationRequest): Promise<string> {
    const { opening, fewestWords, mostWords, vocabulary } = request;
    const { decoder_start_token_id: start, forced_bos_token_id: first, eos_token_id } = settings;
    const ends = [eos_token_id].flat();
    const step = await startDecoding(onnx, graphs, inputPieces(request));
    const forced = tokenizer.encode(opening, { add_special_tokens: false }).ids;
    const written = [start, ...(first == null ? [] : [first]), ...forced].slice(0, window);
    let text = opening;
    for (let read = 0; written.length < Math.min(window, mostTokens(mostWords)); ) {
      const words = countWords(text, vocabulary);
      if (words > mostWords) break;
      const logits = await step(written.slice(read));
      read = written.length;
      const piece = likeliest(logits, written, words < fewestWords ? ends : []);
      if (ends.includes(piece)) break;
      written.push(piece);
      text = spell(written);
    }
    return text;
  }

  async function close(): Promise<void> {
    for (const graph of Object.values(graphs)) await graph.release();
  }
  return { generate, close };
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
    const graphs = { encoder: await open('encoder_model'), decoder: await open('decoder_model_merged') };
    return greedyGenerator(onnx, graphs, tokenizer, settings as ModelSettings, prefix);
  } catch (cause) {
    throw new PlumblineError('seq2seq-unavailable', `Cannot load the model ${model}: ${messageOf(cause)}.`, {
      cause,
    });
  }
}
