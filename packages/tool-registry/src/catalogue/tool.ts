import type { Effect, Principal, Trust } from "@postern/core";
import type { Secrets } from "@postern/credentials";
import type { Caller, Json, JsonObject, MirroredParam, Reply } from "@postern/mcp-wire";

/** Whatever a request leads to: a tool, a prompt or a resource. */
export interface Target {
  /** As clients see it. */
  readonly name: string;
  /** The upstream that it belongs to. */
  readonly server?: string | undefined;
  readonly effects: readonly Effect[];
  readonly trust: Trust;
  /** What must be kept out of its replies, notifications and questions. */
  readonly secrets?: Secrets | undefined;
  /** Replaces both the idle and the overall limit on a call. */
  readonly timeoutMs?: number | undefined;
  /** Throws `invalid_input`, naming the field. What it gives is handed to `invoke`. */
  validate?(args: Json<JsonObject>, principal: Principal): unknown;
  invoke(params: Json<JsonObject>, caller: Caller, validated: unknown): Promise<Reply>;
}

/** A tool in the catalogue, whatever backs it. */
export interface Tool extends Target {
  /** Every name that calls and grants may use for it. */
  readonly names: readonly string[];
  /** What backs it, as text that changes when that does. */
  readonly backend?: string;
  /** The id of the toolkit that it belongs to. */
  readonly toolkit?: string;
  /** Its MCP definition, under `name`. */
  readonly definition: Json<JsonObject>;
  readonly dangerous: boolean;
  readonly enabled: boolean;
  /** A key needs one of these, if there are any. */
  readonly allowedRoles: readonly string[];
  readonly mirrored: readonly MirroredParam[];
}

export function isTool(target: Target): target is Tool {
  return "definition" in target;
}
