import type { Config } from '../../schemas/config/index.ts';
import { type Chunks, type Found, RecordBuffer } from './frame.ts';

const NEWLINE = 0x0a;

export async function* readJsonLines(chunks: Chunks, config: Config): AsyncGenerator<Found[]> {
  const buffer = new RecordBuffer(config);
  let line = 0;
  const endLine = (found: Found[]): Found[] => {
    line++;
    const record = buffer.isEmpty ? null : buffer.take(line);
    if (record?.json || record?.fault) found.push(record);
    return found;
  };
  for await (const chunk of chunks) {
    const found: Found[] = [];
    for (let start = 0; start < chunk.length; ) {
      const end = chunk[start] === NEWLINE ? start : chunk.indexOf(NEWLINE, start);
      if (end !== start) buffer.add(chunk.subarray(start, end < 0 ? chunk.length : end));
      if (end < 0) break;
      endLine(found);
      start = end + 1;
    }
    yield found;
  }
  yield endLine([]);
}
