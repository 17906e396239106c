import type { Effect, Principal, Trust } from "@postern/core";
import type { Caller, Json, JsonObject, MirroredParam, Reply, Secrets } from "@postern/mcp-wire";

/** Whatever a request leads to: a tool, a prompt or a resource. */
export interface Callable {
  /** As clients see it. */
  readonly name: string;
  /** The upstream that it belongs to. */
  readonly server?: string | undefined;
  readonly effects: readonly Effect[];
  readonly trust: Trust;
  /** What must be kept out of its replies, notifications and questions. By default, every secret that is known. */
  readonly secrets?: Secrets | undefined;
  /** Arguments that are never recorded. */
  readonly writeOnly?: readonly string[] | undefined;
  /** A list is not recorded, unless it is refused. */
  readonly isList?: boolean;
  /** Replaces both the idle and the overall limit on a call. */
  readonly timeoutMs?: number | undefined;
  /** Throws `invalid_input`, naming the field. What it gives is handed to `invoke`. */
  validate?(args: Json<JsonObject>, principal: Principal): unknown;
  invoke(params: Json<JsonObject>, caller: Caller, validated: unknown): Promise<Reply>;
}

/** A tool in the catalogue, whatever backs it. */
export interface Tool extends Callable {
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

export function isTool(target: Callable): target is Tool {
  return "definition" in target;
}
