// The names and attributes of a server span, by OpenTelemetry's semantic conventions for MCP.
import type { Attributes } from "@opentelemetry/api";
import type { AuditEntry, AuditStatus, TracedRequest } from "@postern/core";

/** JSON-RPC errors that are the caller's fault, which the conventions do not count as a server's errors. */
const CALLER_FAULTS: readonly unknown[] = [-32700, -32600, -32601, -32602, -32002];
const MAX_ID_LENGTH = 128;

/** `mcp.resource.uri` is left out, since a URI comes from the caller and may hold a secret. */
export function describeRequest(
  entry: AuditEntry,
  { method, id, protocolVersion }: TracedRequest,
): { name: string; attributes: Attributes } {
  const tool = entry.category === "tool_call" ? entry.name : undefined;
  const prompt = entry.category === "prompt" ? entry.name : undefined;
  const target = tool ?? prompt;
  return {
    name: target ? `${method} ${target}` : method,
    attributes: {
      "mcp.method.name": method,
      "mcp.protocol.version": protocolVersion,
      "jsonrpc.request.id": (id?.startsWith('"') ? JSON.parse(id) : id)?.slice(0, MAX_ID_LENGTH),
      "gen_ai.operation.name": tool && "execute_tool",
      "gen_ai.tool.name": tool,
      "gen_ai.prompt.name": prompt,
      "postern.server": entry.server,
      "postern.actor": entry.principal?.name,
      "postern.source": entry.via,
    },
  };
}

export function describeOutcome(status: AuditStatus, failure: number | "tool_error" | undefined): Attributes {
  // A request that was cancelled gets no reply, and so has no code.
  if (status === "cancelled") return { "postern.status": status, "error.type": status };
  return {
    "postern.status": status,
    "rpc.response.status_code": typeof failure === "number" ? String(failure) : undefined,
    "error.type": CALLER_FAULTS.includes(failure) ? undefined : failure?.toString(),
  };
}
