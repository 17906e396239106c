import type { Era, JsonObject } from "@postern/mcp-wire";

/** The outcome of a connection's handshake: the protocol version agreed, and how the server described itself. */
export interface Negotiated {
  era: Era;
  version: string;
  capabilities: Record<string, JsonObject | undefined>;
  instructions: string | undefined;
  serverInfo: string | undefined;
}
