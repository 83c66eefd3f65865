import type { Config } from '../../schemas/config/index.ts';
import { messageOf, PlumblineError } from '../../schemas/errors/index.ts';
import { modelFile } from './model-files.ts';

const WEIGHTS = { int8: 'onnx/model_quantized.onnx', fp32: 'onnx/model.onnx' } as const;

export function encoderUnavailable({ model }: Config['encoder'], cause: unknown): PlumblineError {
  // fetch says only "fetch failed", and keeps the reason in its own cause.
  const detail = cause instanceof Error && cause.cause ? ` (${messageOf(cause.cause)})` : '';
  return new PlumblineError(
    'encoder-unavailable',
    `Cannot load the encoder ${model}: ${messageOf(cause)}${detail}. Use --profile fast to run without it.`,
    { cause },
  );
}

/** Finds the encoder's files, and downloads those that are not cached. */
export async function encoderFiles(
  encoder: Config['encoder'],
): Promise<{ tokenizer: string; weights: string }> {
  try {
    return {
      tokenizer: await modelFile(encoder.model, 'tokenizer.json', encoder.cache),
      weights: await modelFile(encoder.model, WEIGHTS[encoder.precision], encoder.cache),
    };
  } catch (cause) {
    throw encoderUnavailable(encoder, cause);
  }
}
