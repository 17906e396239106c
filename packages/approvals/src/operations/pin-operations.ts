import type { Source } from "@postern/tool-registry";
import { z } from "zod";
import { readable } from "../definition-change.js";
import { type ApprovalServices, defineOperation } from "./define.js";

const serverId = z.string().describe("The server's id");

async function connected(id: string, { upstreams }: ApprovalServices): Promise<Source> {
  const { upstream } = upstreams.get(id);
  await upstream.starting;
  await upstream.freshen("tools");
  return upstream;
}

export const pinOperations = [
  defineOperation({
    name: "servers.diff",
    description: "Show how an upstream's tools differ from their pins.",
    scope: "tools:read",
    input: z.strictObject({ id: serverId }),
    output: z.array(
      z.object({
        tool: z.string(),
        change: z.enum(["new", "prose", "definition"]),
        held: z.boolean(),
        diff: z.string(),
      }),
    ),
    http: { method: "GET", path: "/api/mcp/servers/{id}/diff" },
    cli: { arguments: ["id"] },
    live: true,
    async handler({ id }, services) {
      const source = await connected(id, services);
      const { structuredPatch } = await import("diff");
      return (await services.approvals.pins.review(source)).map(({ name, change, pinned, current }) => {
        const { hunks } = structuredPatch("", "", pinned ? `${readable(pinned)}\n` : "", `${readable(current)}\n`);
        const diff = hunks.map(({ lines }) => lines.join("\n")).join("\n…\n");
        return { tool: name, change, held: change !== "prose", diff: source.secrets.all.text(diff) };
      });
    },
  }),
  defineOperation({
    name: "servers.accept",
    description: "Pin an upstream's tools as they now are, and serve them.",
    scope: "admin",
    input: z.strictObject({
      id: serverId,
      tools: z.array(z.string()).optional().describe("Only these, by the names in the diff"),
    }),
    output: z.object({ id: z.string(), accepted: z.array(z.string()) }),
    http: { method: "POST", path: "/api/mcp/servers/{id}/accept" },
    cli: { arguments: ["id"] },
    live: true,
    async handler({ id, tools }, services) {
      const source = await connected(id, services);
      return { id: source.id, accepted: (await services.approvals.pins.accept(source, tools)).map(({ name }) => name) };
    },
  }),
] as const;
