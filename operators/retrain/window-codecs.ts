// The windows' rows, as MessagePack arrays. The order of the fields is the format.
import { type Codec, tuples } from '../../lib/state/codecs.ts';
import { type MetricLists, shareIfEmpty, sideCodec } from '../../lib/state/side-codec.ts';
import type { Opinion, Vote } from '../../schemas/evidence.ts';

// biome-ignore lint/suspicious/noExplicitAny: each list is typed where it becomes an object again
const { encode, decode } = tuples<any[]>();

// biome-ignore format: each list of fields reads best on one line, beside its counterpart
export function windowCodecs(lists: MetricLists): { votes: Codec<Vote>; opinions: Codec<Opinion> } {
  const { pack, unpack } = sideCodec(lists);
  return {
    votes: {
      encode: (v) => encode([
        [v.id, v.choice, v.arrival, v.swapped, v.fromRatings, v.targeted, v.prediction],
        [v.about, v.request, v.time, v.tags, v.verdicts, [...(v.swappedVerdicts ?? [])], pack(v.a), pack(v.b)],
      ]),
      decode(bytes): Vote {
        const [
          [id, choice, arrival, swapped, fromRatings, targeted, prediction],
          [about, request, time, tags, verdicts, shownSwapped, a, b],
        ] = decode(bytes);
        return {
          id, choice, arrival, swapped, fromRatings, targeted, prediction, about, request, time,
          tags: shareIfEmpty(tags),
          verdicts: shareIfEmpty(verdicts),
          swappedVerdicts: shownSwapped.length > 0 ? new Set(shownSwapped) : undefined,
          a: unpack(a),
          b: unpack(b),
        };
      },
    },
    opinions: {
      encode: (o) =>
        encode([o.id, o.about, o.side, o.arrival, o.request, o.time, o.tags, o.thumb, o.rating, pack(o.text)]),
      decode(bytes): Opinion {
        const [id, about, side, arrival, request, time, tags, thumb, rating, text] = decode(bytes);
        return { id, about, side, arrival, request, time, tags: shareIfEmpty(tags), thumb, rating, text: unpack(text) };
      },
    },
  };
}
