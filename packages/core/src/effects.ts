export const EFFECTS = ["read", "write", "destructive", "outside", "executes"] as const;

/** What a tool may do: read, write, destroy, reach outside the team's own systems, or execute code. */
export type Effect = (typeof EFFECTS)[number];

/** Whether a tool is read-only, even if it reads from outside systems. */
export function onlyReads(effects: readonly Effect[]): boolean {
  return effects.includes("read") && effects.every((effect) => effect === "read" || effect === "outside");
}

export const TRUST_LEVELS = ["ours", "workspace", "external"] as const;

/** Where a result's content comes from. Anything but "ours" may carry a prompt injection. */
export type Trust = (typeof TRUST_LEVELS)[number];

/** What a tool that nobody has classified is taken to do. */
export const WORST_EFFECTS: readonly Effect[] = ["write", "destructive", "outside", "executes"];
