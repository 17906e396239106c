import { isoTime } from "@postern/core";
import { z } from "zod";
import type { Approvals } from "../approvals.js";
import { defineOperation, reason } from "./define.js";

const stopView = z.object({
  stopped: z.boolean(),
  since: z.string().nullable(),
  by: z.string().nullable(),
  reason: z.string().nullable(),
});

function stopViewOf({ stop: { current } }: Approvals): z.output<typeof stopView> {
  return {
    stopped: Boolean(current),
    since: isoTime(current?.stopped_at ?? null),
    by: current?.stopped_by ?? null,
    reason: current?.reason ?? null,
  };
}

export const stopOperations = [
  defineOperation({
    name: "panic",
    description: "Emergency stop: cancel every call in flight and refuse new ones, until resumed.",
    scope: "admin",
    input: z.strictObject({ reason: reason.describe("Why, for other administrators and for approvers") }),
    output: stopView,
    http: { method: "POST", path: "/api/v1/panic" },
    mcp: "panic",
    handler: ({ reason }, { approvals }, { principal }) =>
      approvals.stop.pull(principal, reason).then(() => stopViewOf(approvals)),
  }),
  defineOperation({
    name: "panic-status",
    description: "Say whether the emergency stop is on, and who gave what reason.",
    scope: "approvals:read",
    input: z.strictObject({}),
    output: stopView,
    http: { method: "GET", path: "/api/v1/panic" },
    mcp: "panic_status",
    handler: (_, { approvals }) => stopViewOf(approvals),
  }),
  defineOperation({
    name: "resume",
    description: "End the emergency stop.",
    scope: "admin",
    input: z.strictObject({}),
    output: stopView,
    http: { method: "POST", path: "/api/v1/resume" },
    mcp: "resume",
    handler: (_, { approvals }) => approvals.stop.release().then(() => stopViewOf(approvals)),
  }),
] as const;
