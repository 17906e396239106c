import type { Caller, Json, JsonObject, Listing } from "@postern/mcp-wire";
import type { Source } from "../sources/mcp-server.js";
import type { Target, Tool } from "../catalogue/tool.js";

export interface GatedCall {
  readonly tool: Tool;
  readonly params: Json<JsonObject>;
  readonly caller: Caller;
  /** The tool of that name that the caller may use now, which after a wait may be another, or none. */
  current(): Tool | undefined;
}

/** Decides what runs. */
export interface Gate {
  /** Throws while nothing at all may run. */
  checkOpen(): void;
  /** Undefined if the call may go ahead at once. Otherwise it goes ahead when this resolves, with any note for the log. */
  admit(call: GatedCall): Promise<string | undefined> | undefined;
  /** Something from this target is about to reach the caller. */
  received(caller: Caller, target: Target): void;
  /** The tool asked the client a question, and the client's retry will be the same call. */
  expectRetry(call: GatedCall, asked: Json<JsonObject>): void;
}

/** What of a server's listing may be served. */
export interface Vetted extends Pick<Listing, "tools" | "instructions"> {
  /** Tools that are listed in `tools` but wait for an administrator. */
  readonly held: ReadonlySet<string>;
  readonly problems: readonly string[];
}

export interface Pinning {
  /** The same object for as long as nothing has changed. */
  vet(source: Source, listing: Listing): Vetted;
  /** These are all the servers that there are now. */
  keepOnly(sourceIds: readonly string[]): void;
}
