// How stored values become bytes. A change to what any table holds is a new STORE_FORMAT, with a migration.
import { Packr } from 'msgpackr';

export const STORE_FORMAT = 2;

export interface Codec<T> {
  encode(value: T): Uint8Array;
  decode(bytes: Buffer): T;
}

function packWith<T>(packr: Packr): Codec<T> {
  return { encode: (value) => packr.pack(value), decode: (bytes) => packr.unpack(bytes) };
}

const tuplePackr = new Packr({ useRecords: false, mapsAsObjects: false });
const objectPackr = new Packr({ useRecords: true, mapsAsObjects: false, moreTypes: true });

/** MessagePack, for arrays, maps and scalars. A plain object would come back as a map. */
export function tuples<T>(): Codec<T> {
  return packWith(tuplePackr);
}

/** MessagePack with each object's field names, and with sets and typed arrays. Larger and slower than `tuples`. */
export function objects<T>(): Codec<T> {
  return packWith(objectPackr);
}

export const utf8: Codec<string> = {
  encode: (text) => Buffer.from(text),
  decode: (bytes) => bytes.toString(),
};

function tag(_: string, value: unknown): unknown {
  if (typeof value === 'number' && !Number.isFinite(value)) return { $number: String(value) };
  if (value instanceof Map) return { $map: [...value] };
  return value instanceof Float64Array ? { $float64: [...value] } : value;
}

function untag(_: string, value: { $number?: string; $map?: []; $float64?: number[] } | null): unknown {
  if (value?.$number) return Number(value.$number);
  if (value?.$map) return new Map(value.$map);
  return value?.$float64 ? Float64Array.from(value.$float64) : value;
}

/** For tables with a changelog, which people may read. What JSON lacks is tagged, as in `{"$map": [...]}`. */
export function json<T>(): Codec<T> {
  return {
    encode: (value) => Buffer.from(JSON.stringify(value, tag)),
    decode: (bytes) => JSON.parse(bytes.toString(), untag),
  };
}
