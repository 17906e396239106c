import type { Logger, Peers, Principal } from "@postern/core";
import type {
  Caller,
  Era,
  Json,
  JsonObject,
  ListKind,
  MirroredParam,
  RelayedMethod,
  Reply,
  Watcher,
} from "@postern/mcp-wire";
import type { Forwarder } from "./forwarder.js";
import type { Limits } from "./limits.js";
import type { UnreadReplies } from "./unread-replies.js";

/** What an endpoint serves. Methods reject with a `PosternError`. */
export interface Catalogue {
  instructions(principal: Principal): Promise<string | undefined>;
  /** A JSON array, as bytes. */
  list(principal: Principal, kind: ListKind, era: Era): Promise<Uint8Array>;
  /** The arguments of a tool that a 2026 client must repeat in headers. */
  mirroredParams(principal: Principal, tool: string): readonly MirroredParam[];
  request(method: RelayedMethod, params: Json<JsonObject>, caller: Caller): Promise<Reply>;
  /** The protocol extensions to advertise. */
  extensions?(principal: Principal): JsonObject | undefined;
  /** Serves an extension's method; undefined for one that is not known. */
  extension?(method: string, params: Json<JsonObject>, principal: Principal): Promise<Reply> | undefined;
  /** Resolves with the function that stops watching. */
  watch(uri: string, watcher: Watcher, listener: (params: Json<JsonObject>) => void): Promise<() => void>;
}

export interface EndpointOptions {
  catalogue: Catalogue;
  limits: Limits;
  logger: Logger;
  /** Signs the state that a 2026 client brings back with its answers. At least 32 bytes. */
  stateKey: Uint8Array;
  /** What this gateway calls itself when it connects to an upstream, by which it knows a connection from itself. */
  instance?: string;
  /** The other replicas, if there may be any. */
  peers?: Peers | undefined;
  /** Goes with `peers`. One serves all of a replica's endpoints. */
  forwarder?: Forwarder | undefined;
  /** Given where several endpoints share one budget. */
  unread?: UnreadReplies;
  /** Tells this endpoint's sessions from those of others that have the same `peers`. */
  name?: string;
  /** Serve 2025 clients without sessions: each request stands alone. */
  stateless?: boolean;
  /** The URL of the HTTP+SSE transport, where it is known. */
  sseUrl?(): string | undefined;
}
