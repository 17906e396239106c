import type { Caller, Json, JsonObject, Listing } from "@postern/mcp-wire";
import type { Callable, Tool } from "../catalogue/tool.js";
import type { UpstreamServer } from "../sources/upstream-server.js";

export interface PolicyCall {
  readonly tool: Tool;
  /** The name that the caller used, if it may differ from the listed one. */
  readonly calledAs?: string;
  readonly params: Json<JsonObject>;
  readonly caller: Caller;
  /** Looks the tool up again for this caller. After a wait it may have been replaced or removed. */
  current(): Tool | undefined;
}

/** The pipeline's port for approvals, taint and the emergency stop. */
export interface CallPolicy {
  /** Throws during an emergency stop. */
  checkOpen(): void;
  /** Throws or rejects to refuse the call. Gives any note for its audit row: in a promise only if the call must wait. */
  admit(call: PolicyCall): Promise<string | undefined> | string | undefined;
  /** Output of this callable is about to reach the caller, whom it may taint. */
  received(caller: Caller, callable: Callable): void;
  /** The tool asked the client a question, and the client's retry will be the same call. */
  expectRetry(call: PolicyCall, asked: Json<JsonObject>): void;
}

/** A server's tools and instructions after they have been checked against its pins. */
export interface PinnedListing extends Pick<Listing, "tools" | "instructions"> {
  /** Tools that are listed in `tools` but wait for an administrator. */
  readonly held: ReadonlySet<string>;
  readonly problems: readonly string[];
  /** The names of all its pinned tools, which are known even while the server is down. */
  readonly known?: readonly string[] | undefined;
}

export interface PinPolicy {
  /** Checks a listing against the server's pins. Gives the same object for as long as neither has changed. */
  vet(source: UpstreamServer, listing: Listing): PinnedListing;
}

export const ALLOW_ALL: CallPolicy = { checkOpen() {}, admit: () => undefined, received() {}, expectRetry() {} };

const unpinned = new WeakMap<Listing, PinnedListing>();

export const NO_PINS: PinPolicy = {
  vet(_, listing) {
    if (!unpinned.has(listing)) unpinned.set(listing, { ...listing, held: new Set(), problems: [] });
    return unpinned.get(listing) as PinnedListing;
  },
};
