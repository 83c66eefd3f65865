/** How often each name occurs among the items. */
export function countBy<Item>(
  items: Iterable<Item>,
  namesOf: (item: Item) => Iterable<string>,
): Map<string, number> {
  const counts = new Map<string, number>();
  for (const item of items) for (const name of namesOf(item)) counts.set(name, (counts.get(name) ?? 0) + 1);
  return counts;
}

/** Ties are broken by name, so that the result does not depend on the order of arrival. */
export function mostCommonFirst(counts: ReadonlyMap<string, number>): string[] {
  return [...counts].sort(([x, m], [y, n]) => n - m || (x < y ? -1 : 1)).map(([name]) => name);
}
