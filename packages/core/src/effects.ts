export const EFFECTS = ["read", "write", "destructive", "outside", "executes"] as const;

/** What a tool may do: read, write, destroy, reach outside the team's own systems, or execute code. */
export type Effect = (typeof EFFECTS)[number];

/** Whether a tool changes nothing, wherever it looks. */
export function onlyReads(effects: readonly Effect[]): boolean {
  return effects.includes("read") && effects.every((effect) => effect === "read" || effect === "outside");
}
