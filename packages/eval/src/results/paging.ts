const PAGE = 500;

type Range = [from: number, to: number];

/** Splits 0 to `count` into ranges. Decoding a whole run's rows at once would block the event loop. */
export function pagesOf(count: number): Range[] {
  return Array.from({ length: Math.ceil(count / PAGE) }, (_, page) => [page * PAGE, (page + 1) * PAGE]);
}

export async function inPages<Item>(count: number, read: (...range: Range) => Promise<Item[]>): Promise<Item[]> {
  const items: Item[] = [];
  for (const range of pagesOf(count)) items.push(...(await read(...range)));
  return items;
}
