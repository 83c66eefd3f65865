import type { InferenceSession, Tensor } from 'onnxruntime-web';
import { type OnnxRuntime, rowTensor } from '../../neural/onnx.ts';

/** Reads the decoder's next pieces, and gives the logits of the piece after them. */
export type Step = (pieces: readonly number[]) => Promise<Float32Array>;

const PAST = 'past_key_values';

/** The two graphs of a model such as T5 or BART, as Optimum exports them, with the decoder's cache. */
export class EncoderDecoder {
  readonly #onnx: OnnxRuntime;
  readonly #encoder: InferenceSession;
  readonly #decoder: InferenceSession;

  constructor(onnx: OnnxRuntime, encoder: InferenceSession, decoder: InferenceSession) {
    this.#onnx = onnx;
    this.#encoder = encoder;
    this.#decoder = decoder;
  }

  /** Encodes an input, and starts decoding. */
  async begin(input: readonly number[]): Promise<Step> {
    const ids = rowTensor(this.#onnx, input);
    const mask = rowTensor(this.#onnx, new Array(input.length).fill(1));
    const encoded = await this.#encoder.run({ input_ids: ids, attention_mask: mask });
    const feeds: Record<string, Tensor> = {
      encoder_attention_mask: mask,
      encoder_hidden_states: encoded.last_hidden_state,
      ...this.#emptyCache(),
    };
    let cached = false;
    return async (pieces) => {
      feeds.input_ids = rowTensor(this.#onnx, pieces);
      feeds.use_cache_branch = new this.#onnx.api.Tensor('bool', [cached], [1]);
      const { logits, ...present } = await this.#decoder.run(feeds);
      for (const [name, tensor] of Object.entries(present)) {
        // Attention to the input is worked out in the first step; later steps give a placeholder for it.
        if (!cached || name.includes('.decoder.')) feeds[name.replace('present', PAST)] = tensor;
      }
      cached = true;
      return (logits.data as Float32Array).subarray(-logits.dims[2]);
    };
  }

  async close(): Promise<void> {
    await this.#encoder.release();
    await this.#decoder.release();
  }

  #emptyCache(): Record<string, Tensor> {
    const cache: Record<string, Tensor> = {};
    for (const input of this.#decoder.inputMetadata) {
      if (!input.isTensor || !input.name.startsWith(PAST)) continue;
      const [, heads, , width] = input.shape.map(Number);
      cache[input.name] = new this.#onnx.api.Tensor('float32', new Float32Array(0), [1, heads, 0, width]);
    }
    return cache;
  }
}
