// The store's values, as MessagePack arrays. A change to any order here is a new STORE_FORMAT.
import { Packr } from 'msgpackr';
import type { Opinion, Vote } from '../../../schemas/evidence.ts';
import type { MetricId, Numbers, Side } from '../../../schemas/rows.ts';
import type { Codec } from './database.ts';

export const STORE_FORMAT = 1;

const packr = new Packr({ useRecords: false, mapsAsObjects: false });

/** For arrays, maps and scalars. A plain object would come back as a map. */
export function plain<T>(): Codec<T> {
  return { encode: (value) => packr.pack(value), decode: (bytes) => packr.unpack(bytes) };
}

/** A text in the store. Its `ratings` are means over the number of raters in `raters`. */
export interface StoredSide extends Side {
  raters?: Numbers;
}

export interface StoredRecord {
  id: string;
  request: string;
  time: number;
  stamped: boolean;
  tags: ReadonlyMap<string, string>;
  /** One for an output, two for a comparison. */
  sides: StoredSide[];
  /** It came with a choice of its own, so its sides' ratings make no second vote. */
  chosen: boolean;
  /** Predictions by rival: the id of each earlier output that pair met, or '' for a comparison's own. */
  predictions: Numbers;
}

/** Every list of metrics that the store has been written with, the one in use among them. */
export interface Generations {
  all: string[][];
  current: number;
}

export function signatureOf({ name, version }: MetricId): string {
  return `${name} ${version}`;
}

const EMPTY: ReadonlyMap<string, never> = new Map<string, never>();

/** A refit holds six maps for each vote, and most are empty. */
function shared<T>(map: ReadonlyMap<string, T>): ReadonlyMap<string, T> {
  return map.size === 0 ? EMPTY : map;
}

type PackedSide = [number, Uint8Array, string | null, boolean, number, Numbers, Numbers, Numbers | null];

function sideCodec({ all, current }: Generations): {
  pack(side: StoredSide): PackedSide;
  unpack(packed: PackedSide): StoredSide;
} {
  const places = all.map((generation) => all[current].map((signature) => generation.indexOf(signature)));
  return {
    pack({ values, system, isReference, quality, scores, ratings, raters }): PackedSide {
      const bytes = Buffer.from(new Float32Array(values).buffer);
      return [current, bytes, system, isReference, quality, scores, ratings, raters ?? null];
    },
    unpack([generation, bytes, system, isReference, quality, scores, ratings, raters]): StoredSide {
      // An aligned copy in Node's pool: a buffer of its own would cost more than these few numbers.
      const copy = Buffer.from(bytes);
      const stored = new Float32Array(
        copy.buffer,
        copy.byteOffset,
        copy.length / Float32Array.BYTES_PER_ELEMENT,
      );
      // A metric whose version has changed since is missing; the others carry over.
      const values =
        generation === current
          ? stored
          : Float32Array.from(places[generation], (m) => stored[m] ?? Number.NaN);
      return {
        values,
        system,
        isReference,
        quality,
        scores: shared(scores),
        ratings: shared(ratings),
        raters: raters ?? undefined,
      };
    },
  };
}

export interface Codecs {
  record: Codec<StoredRecord>;
  vote: Codec<Vote>;
  opinion: Codec<Opinion>;
}

export function codecsFor(generations: Generations): Codecs {
  const { pack, unpack } = sideCodec(generations);
  return {
    record: {
      encode: (r) =>
        packr.pack([r.id, r.request, r.time, r.stamped, r.tags, r.sides.map(pack), r.chosen, r.predictions]),
      decode(bytes): StoredRecord {
        const [id, request, time, stamped, tags, sides, chosen, predictions] = packr.unpack(bytes);
        return { id, request, time, stamped, tags, sides: sides.map(unpack), chosen, predictions };
      },
    },
    vote: {
      encode: (v) =>
        packr.pack([
          [v.id, v.choice, v.arrival, v.swapped, v.fromRatings, v.targeted, v.prediction],
          [
            v.about,
            v.request,
            v.time,
            v.tags,
            v.verdicts,
            [...(v.swappedVerdicts ?? [])],
            pack(v.a),
            pack(v.b),
          ],
        ]),
      decode(bytes): Vote {
        const [ballot, pair] = packr.unpack(bytes);
        const [id, choice, arrival, swapped, fromRatings, targeted, prediction] = ballot;
        const [about, request, time, tags, verdicts, shownSwapped, a, b] = pair;
        const swappedVerdicts = shownSwapped.length > 0 ? new Set<string>(shownSwapped) : undefined;
        return {
          id,
          choice,
          arrival,
          swapped,
          fromRatings,
          targeted,
          prediction,
          about,
          request,
          time,
          tags: shared(tags),
          verdicts: shared(verdicts),
          swappedVerdicts,
          a: unpack(a),
          b: unpack(b),
        };
      },
    },
    opinion: {
      encode: (o) =>
        packr.pack([
          o.id,
          o.about,
          o.side,
          o.arrival,
          o.request,
          o.time,
          o.tags,
          o.thumb,
          o.rating,
          pack(o.text),
        ]),
      decode(bytes): Opinion {
        const [id, about, side, arrival, request, time, tags, thumb, rating, text] = packr.unpack(bytes);
        return {
          id,
          about,
          side,
          arrival,
          request,
          time,
          tags: shared(tags),
          thumb,
          rating,
          text: unpack(text),
        };
      },
    },
  };
}

/** For objects that may hold maps and NaN, where speed matters little. */
const structured = new Packr({ useRecords: true, mapsAsObjects: false });

export function object<T>(): Codec<T> {
  return { encode: (value) => structured.pack(value), decode: (bytes) => structured.unpack(bytes) };
}

export const utf8: Codec<string> = {
  encode: (text) => Buffer.from(text),
  decode: (bytes) => bytes.toString(),
};
