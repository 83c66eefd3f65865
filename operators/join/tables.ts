// The tables of join. They hold ids and numbers, never a record's text.
import { type Codec, json, objects, tuples } from '../../lib/state/codecs.ts';
import { openMetricLists, type SideCodec, type StoredSide, sideCodec } from '../../lib/state/side-codec.ts';
import type { Table } from '../../lib/state/table.ts';
import type { Provenance } from '../../schemas/evidence.ts';
import type { Choice, FeedbackRow, Numbers } from '../../schemas/rows.ts';
import type { StatefulContext } from '../operator.ts';
import type { EventOrder, Latest } from './event-order.ts';

export interface StoredRecord extends Omit<Provenance, 'rater'> {
  id: string;
  request: string;
  sourceHash?: string;
  time: number;
  stamped: boolean;
  tags: ReadonlyMap<string, string>;
  /** One for an output, two for a comparison. */
  sides: StoredSide[];
  /** It came with a choice of its own, so its sides' ratings make no second vote. */
  chosen: boolean;
  /** Predictions by rival: the id of each earlier output that it was paired with, or '' for a comparison's own. */
  predictions: Numbers;
}

export interface StoredVote {
  /** With the outputs' ids in sorted order. */
  choice: Choice;
  swapped: boolean;
  targeted: boolean;
  order: EventOrder;
  arrival: number;
  prediction: number;
}

/** The tables whose keys outlive their records, by their names on disk. */
export type LastingTable = 'ids' | 'ballots' | 'standing' | 'links' | 'rated';

/** What one batch wrote, so that it can be removed when it expires. */
export interface BatchIndex {
  arrived: number;
  slots: [from: number, to: number];
  /** Feedback that had to wait. */
  pending: string[];
  kept: Record<LastingTable, string[]>;
}

export interface JoinTables {
  /** The first delivery of each record and feedback id, and each position that was refused. */
  ids: Table<string, [hash: string, origin: number, sequence: number, slot: number]>;
  /** By slot, which rises, so that records are appended whatever their ids look like. */
  records: Table<number, StoredRecord>;
  votes: Table<string, StoredVote>;
  /** Late scores, verdicts, thumbs and ratings. */
  latest: Table<string, Latest<unknown>>;
  /** Both orders of every two outputs that feedback or ratings have compared. */
  links: Table<string, null>;
  /** Per request, its latest rated outputs. */
  rated: Table<string, string[]>;
  /** Feedback whose record has not come; the same by kind and time; and by the id that it waits for. */
  pending: Table<string, FeedbackRow>;
  pendingByTime: Table<[string, number, string], null>;
  awaited: Table<string, null>;
  /** By a batch's latest time; and, once its records are gone, by its arrival. */
  batches: Table<[number, number], BatchIndex>;
  expiredBatches: Table<[number, number], BatchIndex>;
  /** The task's changelog, where join marks each deleted id. */
  changelog: Table<string, true>;
}

function recordCodec({ pack, unpack }: SideCodec): Codec<StoredRecord> {
  // biome-ignore lint/suspicious/noExplicitAny: the two lists below are the format
  const { encode, decode } = tuples<any[]>();
  return {
    encode: (r) =>
      encode([
        r.id,
        r.request,
        r.time,
        r.stamped,
        r.tags,
        r.sides.map(pack),
        r.chosen,
        r.predictions,
        r.language,
        r.sourceKind,
        r.sourceHash,
      ]),
    decode(bytes): StoredRecord {
      const [id, request, time, stamped, tags, sides, chosen, predictions, language, sourceKind, sourceHash] =
        decode(bytes);
      return {
        id,
        request,
        time,
        stamped,
        tags,
        sides: sides.map(unpack),
        chosen,
        predictions,
        language,
        sourceKind,
        sourceHash,
      };
    },
  };
}

function voteCodec(): Codec<StoredVote> {
  const { encode, decode } = tuples<[Choice, boolean, boolean, EventOrder, number, number]>();
  return {
    encode: (v) => encode([v.choice, v.swapped, v.targeted, v.order, v.arrival, v.prediction]),
    decode(bytes): StoredVote {
      const [choice, swapped, targeted, order, arrival, prediction] = decode(bytes);
      return { choice, swapped, targeted, order, arrival, prediction };
    },
  };
}

export function openJoinTables({ state, metrics }: Pick<StatefulContext, 'state' | 'metrics'>): JoinTables {
  return {
    ids: state.table('ids', tuples()),
    records: state.table('records', recordCodec(sideCodec(openMetricLists(state, metrics)))),
    votes: state.table('ballots', voteCodec()),
    latest: state.table('standing', tuples()),
    links: state.table('links', tuples()),
    rated: state.table('rated', tuples()),
    pending: state.table('pending', objects()),
    pendingByTime: state.table('pendingByTime', tuples()),
    awaited: state.table('awaited', tuples()),
    batches: state.table('leases', objects()),
    expiredBatches: state.table('spentLeases', objects()),
    changelog: state.table('state', json()),
  };
}
