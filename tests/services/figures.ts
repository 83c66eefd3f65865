/** Settings on which a refit follows at once, and is cheap. */
export const QUICK = { workers: 1, 'retrain.interval': '1s', 'search.trials': 0 };

/** What must be the same however the records travelled. Means are rounded: their order of addition differs. */
export function figuresOf({ records, rejections, votes, opinions, segments, traffic }) {
  const rounded = ({ means }) =>
    Object.entries(means).map(([name, { count, mean }]) => [name, { count, mean: Number(mean.toFixed(6)) }]);
  return {
    records,
    rejections,
    votes,
    opinions,
    agreement: segments.all.agreement,
    means: Object.fromEntries(
      Object.entries(traffic).map(([system, tally]) => [system, Object.fromEntries(rounded(tally))]),
    ),
  };
}

export function comparison(id, fields = {}) {
  return {
    id,
    source: 'The ferry to the island is late because of fog. It will leave at noon.',
    a: { text: 'Fog delays the ferry until noon.', system: 'v1' },
    b: { text: 'A boat exists.', system: 'v2' },
    ...fields,
  };
}
