import { z } from "zod";
import { isoTime } from "./input/quantities.js";

/** Who switched a server or tool off at run time, when, and why. */
export interface SwitchedOff {
  readonly by: string;
  readonly at: number;
  readonly reason: string | null;
}

export const switchReason = z.string().trim().min(1).max(500).optional().describe("Why, for whoever finds it off");

/** The fields of an operation's output that show a `SwitchedOff`. */
export const switchFields = {
  disabled_by: z.string().nullable().describe("Who switched it off at run time"),
  disabled_at: z.string().nullable(),
  disabled_reason: z.string().nullable(),
};

export function switchView(off: SwitchedOff | undefined): z.output<z.ZodObject<typeof switchFields>> {
  return { disabled_by: off?.by ?? null, disabled_at: isoTime(off?.at ?? null), disabled_reason: off?.reason ?? null };
}
