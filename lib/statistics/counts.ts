/** How often each name occurs among the items. */
export function tally<Item>(
  items: Iterable<Item>,
  namesOf: (item: Item) => Iterable<string>,
): Map<string, number> {
  const counts = new Map<string, number>();
  for (const item of items) for (const name of namesOf(item)) counts.set(name, (counts.get(name) ?? 0) + 1);
  return counts;
}

/** Equal counts go by name, so that the order of arrival changes nothing. */
export function commonestFirst(counts: ReadonlyMap<string, number>): string[] {
  return [...counts].sort(([x, m], [y, n]) => n - m || (x < y ? -1 : 1)).map(([name]) => name);
}
