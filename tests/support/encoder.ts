import { encoderFiles } from '../../lib/neural/encoder-files.ts';
import { parseConfig } from '../../schemas/config/parse.ts';
import { lacks } from './needs.ts';

/** Downloads the encoder if it is not cached yet. */
export async function lacksEncoder(precision = 'int8'): Promise<boolean> {
  const files = await encoderFiles(parseConfig({ encoder: { precision } }).encoder).catch(() => undefined);
  return lacks(`the ${precision} MiniLM encoder`, files !== undefined);
}
