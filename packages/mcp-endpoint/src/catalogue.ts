import type { Principal } from "@postern/core";
import type {
  Caller,
  Era,
  Json,
  JsonObject,
  ListKind,
  MirroredParam,
  RelayedMethod,
  Reply,
  ResourceSubscriber,
} from "@postern/mcp-wire";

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
  watch(uri: string, watcher: ResourceSubscriber, listener: (params: Json<JsonObject>) => void): Promise<() => void>;
  /** Checks every watch against its watcher's present principal, which may have lost or regained the resource. */
  rewatch?(): void;
}
