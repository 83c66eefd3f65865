import { type RecordBatch, Table, tableFromIPC, tableToIPC } from 'apache-arrow';

/** One batch as an Arrow IPC stream: a Kafka message, an inbox entry or a message to a worker. */
export function toIpc(batch: RecordBatch): Uint8Array {
  return tableToIPC(new Table(batch), 'stream');
}

export function fromIpc(bytes: Uint8Array): RecordBatch {
  return tableFromIPC(bytes).batches[0];
}
