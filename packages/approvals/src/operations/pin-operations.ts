import { hasScope, type Invocation } from "@postern/core";
import type { UpstreamServer } from "@postern/tool-registry";
import { z } from "zod";
import { formatForDiff } from "../pins/definition-change.js";
import { type ApprovalServices, defineOperation } from "./define.js";

const serverId = z.string().describe("The server's id");

async function connected(id: string, { upstreams }: ApprovalServices): Promise<UpstreamServer> {
  const { upstream } = upstreams.get(id);
  await upstream.starting;
  await upstream.awaitListReads("tools");
  return upstream;
}

/** Identifies who reviewed a diff. The operator in the console and the operator at the command line count as two. */
const viewerOf = ({ principal, via }: Invocation): string => `${via === "rest" ? "remote" : "local"} ${principal.id}`;

export const pinOperations = [
  defineOperation({
    name: "servers.diff",
    description: "Show how an upstream's tools differ from their pins.",
    scope: "tools:read",
    input: z.strictObject({
      id: serverId,
      remember: z
        .boolean()
        .default(true)
        .describe("Whether this counts as your review, for an accept that gives no digest"),
    }),
    output: z.array(
      z.object({
        tool: z.string(),
        change: z.enum(["new", "prose", "definition"]),
        held: z.boolean(),
        diff: z.string(),
        digest: z.string().describe("Of the whole diff, and so the same in each entry. Give it to servers.accept"),
      }),
    ),
    http: { method: "GET", path: "/api/mcp/servers/{id}/diff" },
    cli: { arguments: ["id"] },
    live: true,
    async handler({ id, remember }, services, call) {
      const source = await connected(id, services);
      const { structuredPatch } = await import("diff");
      const { pins } = services.approvals;
      const changes = pins.changes(source);
      const digest = pins.digestOf(source, changes);
      if (remember && hasScope(call.principal, "admin")) await pins.noteShown(source, changes, viewerOf(call));
      return changes.map(({ name, change, pinned, current }) => {
        const { hunks } = structuredPatch(
          "",
          "",
          pinned ? `${formatForDiff(pinned)}\n` : "",
          `${formatForDiff(current)}\n`,
        );
        const diff = hunks.map(({ lines }) => lines.join("\n")).join("\n…\n");
        return { tool: name, change, held: change !== "prose", diff: source.secrets.all.text(diff), digest };
      });
    },
  }),
  defineOperation({
    name: "servers.accept",
    description: "Pin and serve the changes that servers.diff showed. It refuses any that were not shown.",
    scope: "admin",
    input: z.strictObject({
      id: serverId,
      tools: z.array(z.string()).optional().describe("Only these, by the names in the diff"),
      digest: z
        .string()
        .optional()
        .describe("From the diff that was reviewed; by default, the one that you were last shown"),
    }),
    output: z.object({ id: z.string(), accepted: z.array(z.string()) }),
    http: { method: "POST", path: "/api/mcp/servers/{id}/accept" },
    cli: { arguments: ["id"] },
    live: true,
    async handler({ id, tools, digest }, services, call) {
      const source = await connected(id, services);
      const accepted = await services.approvals.pins.accept(source, { names: tools, digest, viewer: viewerOf(call) });
      return { id: source.id, accepted: accepted.map(({ name }) => name) };
    },
  }),
] as const;
