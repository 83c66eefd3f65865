import { digest } from '../../../operators/clean/hash.ts';
import type { Config } from '../../../schemas/config/index.ts';
import { PlumblineError } from '../../../schemas/errors/index.ts';
import type { Notice } from '../../../schemas/prometheus/traces.ts';
import { callsIn, hasSummary, holdsMessages, lacksEvents, resultsOf } from './calls.ts';
import { callIn } from './conventions.ts';
import { isEvaluation, type Result } from './records.ts';
import { SpanTree } from './span-tree.ts';
import type { Observation } from './wire.ts';

/** What has come of one span that holds a model call or an evaluation. */
export interface Group {
  key: string;
  spanId: string | undefined;
  /** By a hash of each, since an export may be sent again. */
  observations: Map<string, Observation>;
  bytes: number;
  deadline: number;
  /** The span whose arrival it waits for, if any. */
  awaits?: string;
}

/** Calls repeat their resource and choices their source, so records can be larger than their body. */
export const MOST_EXPANSION = 4;

/** Holds each model call until its log events and the spans above it have come, or `traces.wait` has passed. */
export class Assembler {
  readonly #config: Config;
  readonly #tree: SpanTree;
  /** Oldest first. */
  readonly #groups = new Map<string, Group>();
  readonly #waiting = new Map<string, Set<Group>>();
  /** The groups that may have become complete. */
  readonly #changed = new Set<Group>();
  #bytes = 0;

  constructor(config: Config) {
    this.#config = config;
    this.#tree = new SpanTree(config.traces.summaries);
  }

  /** Returns the groups that the observations went to, and a notice for each that went to none. */
  add(observations: readonly Observation[], now: number): { groups: Set<Group>; notices: Notice[] } {
    const groups = new Set<Group>();
    const notices: Notice[] = [];
    const limit = this.#bytes + MOST_EXPANSION * this.#config.limits.bodyBytes;
    for (const observation of observations) {
      if (this.#bytes > limit)
        throw new PlumblineError(
          'body-too-large',
          `The calls in this body are ${MOST_EXPANSION} times limits.bodyBytes.`,
        );
      const { kind, spanId, attributes } = observation;
      const call = kind === 'span' ? callIn(attributes) : undefined;
      if (kind === 'span' && spanId) {
        const isLate = !this.#tree.get(spanId) && this.#tree.wasRead(spanId);
        const { overrides, chosen } = this.#tree.add(spanId, observation, call);
        if (isLate && (chosen || Object.keys(overrides).length > 0)) notices.push('late-parent');
        for (const group of this.#waiting.get(spanId) ?? []) this.#changed.add(group);
      }
      if (call || holdsMessages(observation) || isEvaluation(observation))
        groups.add(this.#hold(observation, now + this.#config.traces.wait));
      else notices.push('not-a-call');
    }
    return { groups, notices };
  }

  /** Removes the groups that are complete or due, and the oldest while too much is held. */
  take(now: number): Group[] {
    const taken = [...this.#changed].filter((group) => this.#isComplete(group));
    this.#changed.clear();
    for (const group of taken) this.#remove(group);
    for (const group of this.#groups.values()) {
      if (group.deadline > now && this.#bytes <= this.#config.serve.backlogBytes / 4) break;
      this.#remove(group);
      taken.push(group);
    }
    // Of two spans that describe one call, the first is kept: the lower, or the one with a response id.
    const rankOf = ({ spanId }: Group): number => {
      const { spans } = this.#tree.lineage(spanId);
      return 2 * spans.length + Number(spans[0]?.responseId !== undefined);
    };
    const ranked = taken.map((group) => ({ group, rank: rankOf(group) }));
    return ranked.sort((x, y) => y.rank - x.rank).map(({ group }) => group);
  }

  read({ observations }: Group): Iterable<Result> {
    return resultsOf([...observations.values()], this.#tree, this.#config);
  }

  #hold(observation: Observation, deadline: number): Group {
    const json = JSON.stringify(observation);
    const hash = digest(json);
    const { spanId } = observation;
    const key = spanId ?? hash;
    const group = this.#groups.get(key) ?? { key, spanId, observations: new Map(), bytes: 0, deadline };
    if (!group.observations.has(hash)) {
      group.observations.set(hash, observation);
      group.bytes += json.length;
      this.#bytes += json.length;
    }
    this.#groups.set(key, group);
    this.#changed.add(group);
    return group;
  }

  #isComplete(group: Group): boolean {
    const { spanId } = group;
    if (spanId === undefined) return true;
    const observations = [...group.observations.values()];
    const calls = callsIn(observations);
    const { spans, missing } = this.#tree.lineage(spanId);
    // Whether an evaluation's response id is that of its span, only the span can tell.
    const namesResponse = observations.some(({ attributes }) => 'gen_ai.response.id' in attributes);
    const waits = calls.some(hasSummary) || (calls.length === 0 && namesResponse && spans.length === 0);
    this.#await(group, waits ? missing : undefined);
    const isSettled = spans[0]?.failed || (this.#tree.wasRead(spanId) && !calls.some(hasSummary));
    return group.awaits === undefined && (isSettled || !calls.some(lacksEvents));
  }

  #await(group: Group, spanId: string | undefined): void {
    const others = this.#waiting.get(group.awaits ?? '');
    if (others?.delete(group) && others.size === 0) this.#waiting.delete(group.awaits as string);
    group.awaits = spanId;
    if (spanId) this.#waiting.set(spanId, (this.#waiting.get(spanId) ?? new Set()).add(group));
  }

  #remove(group: Group): void {
    this.#await(group, undefined);
    this.#groups.delete(group.key);
    this.#bytes -= group.bytes;
  }
}
