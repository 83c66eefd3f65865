export type Labels = Record<string, string>;

/** A null value is left out: a figure that is not known must not look like 0. */
export type Sample = [labels: Labels, value: number | boolean | null | undefined, suffix?: string];

/** One Prometheus metric. Its samples are built at each scrape, so none can go stale. */
export interface Series<Source> {
  name: `plumbline_${string}` | `process_${string}`;
  type: 'gauge' | 'counter' | 'histogram';
  labels: readonly string[];
  help: string;
  samples(source: Source): Sample[];
}

/** One sample for each entry of a record, with the key as a label. */
export function each<T>(
  label: string,
  record: Record<string, T> | null | undefined,
  value: (entry: T) => Sample[1],
  labels: Labels = {},
): Sample[] {
  return Object.entries(record ?? {}).map(([key, entry]) => [{ ...labels, [label]: key }, value(entry)]);
}

interface Bounds {
  low: number | null;
  high: number | null;
}

export function eachBound<T extends Bounds>(
  label: string,
  record: Record<string, T> | null,
  labels: Labels = {},
): Sample[] {
  return (['low', 'high'] as const).flatMap((bound) =>
    each(label, record, (entry) => entry[bound], { ...labels, bound }),
  );
}
