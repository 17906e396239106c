import { Cancellation, type Invocation, PosternError } from "@postern/core";
import { type Caller, EMPTY_OBJECT } from "@postern/mcp-wire";

/** A caller that is not an MCP client: it gets one reply, and can be asked nothing. */
export function directCaller({ principal, via, cancellation = new Cancellation() }: Invocation): Caller {
  return {
    principal,
    via,
    cancellation,
    era: "modern",
    capabilities: EMPTY_OBJECT,
    logLevel: undefined,
    notify() {},
    ask: () => Promise.reject(new PosternError("missing_capability", "Only an MCP client can be asked questions.")),
  };
}
