import type { Secrets } from "@postern/credentials";
import type { Caller, Feature, Json, JsonObject, Listing, Relayed, Reply } from "@postern/mcp-wire";

export type Watcher = Pick<Caller, "principal" | "era">;

export type UpdateListener = (params: Json<JsonObject>) => void;

/** What the catalogue needs of an MCP server. `listing` and `settings` are replaced when they change. */
export interface Source {
  readonly id: string;
  /** Changes when its command or URL does. */
  readonly identity: string;
  readonly listing: Listing;
  readonly settings: {
    readonly prefix?: string | undefined;
    readonly disabled_tools?: string[] | undefined;
    readonly dangerous_tools?: string[] | undefined;
    readonly pin?: "hold" | "off" | undefined;
  };
  readonly secrets: Secrets;
  /** Set until its first attempt to connect has ended. */
  readonly starting: Promise<void> | undefined;
  /** What to wait for before a feature's lists are current, if anything. */
  freshen(feature: Feature): Promise<void> | undefined;
  forward(request: Relayed, caller: Caller): Promise<Reply>;
  watch(uri: string, watcher: Watcher, listener: UpdateListener): Promise<() => void>;
}
