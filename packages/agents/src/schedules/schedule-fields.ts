import { TIERS, word } from "@postern/core";
import { z } from "zod";

/** What describes a schedule, in an operation and in `postern.toml`. */
export const scheduleFields = z.strictObject({
  name: z
    .string()
    .regex(/^[A-Za-z0-9][\w.-]{0,63}$/, "use up to 64 letters, digits and . _ -")
    .describe("The schedule's name"),
  schedule: z.string().min(1).max(200).describe('Cron, such as "0 7 * * 1-5"; or "@daily", or "@every 5m"'),
  timezone: z.string().min(1).optional().describe("Such as Europe/Paris; by default the gateway's"),
  agent: z.string().min(1).optional().describe('The agent; by default the channel\'s, or "default"'),
  skill: z.string().optional().describe("A skill to carry out"),
  message: z.string().max(65_536).optional().describe("What to tell the agent"),
  channel: z.string().optional().describe("A channel to deliver the reply to"),
  session_mode: word(["isolated", "shared"])
    .optional()
    .describe('"isolated", the default, begins a conversation for each run'),
  session_tier: word(TIERS).nullable().optional().describe("A tier lower than the agent's"),
  tags: z.array(z.string().max(64)).max(32).optional().describe("Labels of your own"),
  enabled: z.boolean().optional().describe("False pauses it"),
});

export type NewSchedule = z.output<typeof scheduleFields>;

export type ScheduleChanges = { [Field in Exclude<keyof NewSchedule, "name">]?: NewSchedule[Field] | undefined };
