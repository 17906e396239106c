import { hash } from "node:crypto";
import { z } from "zod";
import type { UpstreamServer } from "../sources/upstream-server.js";

/** Leaves room, under the 64 that model APIs allow, for the `mcp__postern__` that a client adds. */
const MAX_NAME = 50;
const HASH_LENGTH = 8;

const SAFE_NAME = new RegExp(`^[\\w-]{1,${MAX_NAME}}$`);

/** The name of a tool that is not an upstream's. */
export const ownName = z
  .string()
  .regex(SAFE_NAME, `use up to ${MAX_NAME} letters, digits, _ and -`)
  .refine((name) => !name.startsWith("mcp__"), "names that begin with mcp__ are kept for upstream servers");

export function defaultPrefix(serverId: string): string {
  return `mcp__${serverId}__`;
}

/** A name that every client accepts. It depends on this name alone, so it never changes with what else is listed. */
export function safeName(fullName: string): string {
  if (SAFE_NAME.test(fullName)) return fullName;
  const readable = fullName.replace(/[^\w-]+/g, "_").slice(0, MAX_NAME - HASH_LENGTH - 1);
  // UTF-8 turns every lone surrogate into U+FFFD, so different names would get the same hash.
  const bytes = Buffer.from(fullName, /\p{Cs}/u.test(fullName) ? "utf16le" : "utf8");
  return `${readable}_${hash("sha256", bytes).slice(0, HASH_LENGTH)}`;
}

type Prefixed = Pick<UpstreamServer, "id" | "settings">;

export function prefixOf({ id, settings }: Prefixed): string {
  return settings.prefix ?? defaultPrefix(id);
}

/** The name under which a server's tool or prompt is listed, unless an override renames it. */
export function exposedName(prefix: string, ownName: string): string {
  return prefix === "" ? ownName : safeName(prefix + ownName);
}

/** The names that an upstream's tool has without any override: the listed one first, `mcp__ID__TOOL` last. */
export function upstreamToolNames(upstream: Prefixed, ownName: string): string[] {
  const prefix = prefixOf(upstream);
  return [...new Set([exposedName(prefix, ownName), prefix + ownName, defaultPrefix(upstream.id) + ownName])];
}
