import { hash } from "node:crypto";
import { canonical, Json, type JsonObject, LIST_KINDS, LISTS, type Listing, type ListKind } from "@postern/mcp-wire";
import type { Negotiated } from "../client/negotiated.js";
import { connectionSettings, type ServerSettings } from "../settings/server-settings.js";

/** All that is known of a server while it is not running. */
export interface Definitions {
  listing: Listing;
  /** From a handshake in its newest era. */
  negotiated: Negotiated;
  transport: NonNullable<ServerSettings["transport"]>;
  /** What was wrong with its lists. */
  problems: string[];
  /** Whether a 2026 server takes a 2025 connection as well, if that has been tried. */
  bothEras: boolean | undefined;
  /** A digest of what it listed in each of the two eras, when both were last read together. */
  erasDigest: string | undefined;
}

export const digestOf = (value: unknown): string => hash("sha256", canonical(Json.of(value)));

export function encodeDefinitions({ listing, ...rest }: Definitions, settings: ServerSettings): string {
  const lists = Object.fromEntries(LIST_KINDS.map((kind) => [kind, [...listing[kind].values()]]));
  return Json.of({ settings: digestOf(connectionSettings(settings)), server: rest, ...lists }).text;
}

/** Undefined if they were read under other settings. */
export function decodeDefinitions(text: string, settings: ServerSettings): Definitions | undefined {
  const stored = Json.trusted(text);
  if (stored.get("settings")?.value !== digestOf(connectionSettings(settings))) return undefined;
  const server = stored.get("server")?.value as Omit<Definitions, "listing">;
  const list = (kind: ListKind): Listing[ListKind] =>
    new Map(stored.get(kind)?.items.map((item) => [String(item.get(LISTS[kind].id)?.value), item as Json<JsonObject>]));
  const listing: Listing = {
    tools: list("tools"),
    prompts: list("prompts"),
    resources: list("resources"),
    resourceTemplates: list("resourceTemplates"),
    capabilities: server.negotiated.capabilities,
    instructions: server.negotiated.instructions,
    complete: true,
  };
  return { ...server, listing };
}
