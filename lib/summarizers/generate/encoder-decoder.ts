import type { InferenceSession, Tensor } from 'onnxruntime-web';
import { type OnnxRuntime, rowTensor } from '../../neural/onnx.ts';

/** Reads the decoder's next pieces, and gives the logits of the piece after them. */
export type Step = (pieces: readonly number[]) => Promise<Float32Array>;

const PAST = 'past_key_values';

/** The two graphs of a model such as T5 or BART, as Optimum exports them. */
export type Graphs = Record<'encoder' | 'decoder', InferenceSession>;

/** Encodes an input, and starts decoding with an empty cache. */
export async function startDecoding(
  onnx: OnnxRuntime,
  { encoder, decoder }: Graphs,
  input: readonly number[],
): Promise<Step> {
  const ids = rowTensor(onnx, input);
  const mask = rowTensor(onnx, new Array(input.length).fill(1));
  const encoded = await encoder.run({ input_ids: ids, attention_mask: mask });
  const feeds: Record<string, Tensor> = {
    encoder_attention_mask: mask,
    encoder_hidden_states: encoded.last_hidden_state,
  };
  for (const past of decoder.inputMetadata) {
    if (!past.isTensor || !past.name.startsWith(PAST)) continue;
    const [, heads, , width] = past.shape.map(Number);
    feeds[past.name] = new onnx.api.Tensor('float32', new Float32Array(0), [1, heads, 0, width]);
  }
  let cached = false;
  return async (pieces) => {
    feeds.input_ids = rowTensor(onnx, pieces);
    feeds.use_cache_branch = new onnx.api.Tensor('bool', [cached], [1]);
    const { logits, ...present } = await decoder.run(feeds);
    for (const [name, tensor] of Object.entries(present)) {
      // Attention to the input is worked out in the first step; later steps give a placeholder for it.
      if (!cached || name.includes('.decoder.')) feeds[name.replace('present', PAST)] = tensor;
    }
    cached = true;
    return (logits.data as Float32Array).subarray(-logits.dims[2]);
  };
}
