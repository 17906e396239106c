import type { Limits, Logger, Principal } from "@postern/core";
import type { Caller, Era, Json, JsonObject, ListKind, MirroredParam, RelayedMethod, Reply } from "@postern/mcp-wire";

/** What an endpoint serves. Methods reject with a `PosternError`. */
export interface Catalogue {
  instructions(principal: Principal): Promise<string | undefined>;
  /** A JSON array, as bytes. */
  list(principal: Principal, kind: ListKind, era: Era): Promise<Uint8Array>;
  /** The arguments of a tool that a 2026 client must repeat in headers. */
  mirroredParams(principal: Principal, tool: string): readonly MirroredParam[];
  request(method: RelayedMethod, params: Json<JsonObject>, caller: Caller): Promise<Reply>;
  /** Resolves with the function that stops watching. */
  watch(
    uri: string,
    watcher: Pick<Caller, "principal" | "era">,
    listener: (params: Json<JsonObject>) => void,
  ): Promise<() => void>;
}

export interface EndpointOptions {
  catalogue: Catalogue;
  limits: Limits;
  logger: Logger;
  /** Signs the state that a 2026 client brings back with its answers. At least 32 bytes. */
  stateKey: Uint8Array;
}
