/** `Map.groupBy`, which Chrome has only from version 117. */
export function groupBy<Item, Key>(
  items: readonly Item[],
  getKey: (item: Item, index: number) => Key,
): Map<Key, [Item, ...Item[]]> {
  const groups = new Map<Key, [Item, ...Item[]]>();
  items.forEach((item, index) => {
    const key = getKey(item, index);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  });
  return groups;
}
