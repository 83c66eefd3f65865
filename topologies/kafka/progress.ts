import type { Gap } from '../../schemas/summary/index.ts';
import type { Cluster } from './cluster.ts';
import { streamName } from './metadata.ts';
import { topicNames } from './topics.ts';

export interface StreamProgress {
  topicId: string;
  origin: string;
  /** The highest offset known to have been given out. */
  end: number;
  /** How far each node that reads the stream is known to have come. */
  read: Record<string, number>;
}

interface Facts {
  originOf(name: string, partition: number): string;
  addGap(gap: Gap): Promise<void>;
}

/** Kafka forgets a deleted topic's offsets, and its groups'. This is what we last knew of them, by stream. */
export class Progress {
  streams = new Map<string, StreamProgress>();

  noteEnd(stream: string, offset: number): void {
    const known = this.streams.get(stream);
    if (known) known.end = Math.max(known.end, offset);
  }

  noteRead(stream: string, node: string, offset: number): void {
    const known = this.streams.get(stream);
    if (known) known.read[node] = Math.max(known.read[node] ?? 0, offset);
  }

  /** Reports a gap for each stream whose topic has been replaced, and goes on with the pinned topics. */
  async renew({ topology, topics, context }: Cluster, facts: Facts): Promise<void> {
    const streams = new Map<string, StreamProgress>();
    for (const node of topology.nodes) {
      for (const name of node.reads.flatMap((topic) => topicNames(context.config, topic))) {
        const { id: topicId = '', partitions = 0 } = topics.get(name) ?? {};
        for (let partition = 0; partition < partitions; partition++) {
          const stream = streamName(name, partition);
          const fresh = { topicId, origin: facts.originOf(name, partition), end: 0, read: {} };
          const known = streams.get(stream) ?? this.streams.get(stream);
          const kept: StreamProgress = known?.topicId === topicId ? known : fresh;
          kept.read[node.name] ??= 0;
          streams.set(stream, kept);
        }
      }
    }
    for (const [stream, { topicId, origin, end, read }] of this.streams) {
      const current = topics.get(stream.split('/')[0]);
      if (!topicId || !current || current.id === topicId) continue;
      for (const [operator, from] of Object.entries(read))
        await facts.addGap({ stream: origin, from, to: Math.max(from, end), deleted: true, operator });
    }
    this.streams = streams;
  }
}
