/** "Project Tools" as "project-tools", in at most 32 characters. Undefined for a name with no Latin letter or digit. */
export function slugOf(name: string): string | undefined {
  const words = name
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  return words?.join("-").slice(0, 32).replace(/-$/, "");
}
