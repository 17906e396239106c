/** Whether each word of a search is in one of the texts. */
export function mentions(search: string, ...texts: (string | null | undefined)[]): boolean {
  const all = search && texts.join("\n").toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => all.includes(word));
}
