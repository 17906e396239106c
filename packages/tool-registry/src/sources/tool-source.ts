import { PosternError, type Principal, type Trust } from "@postern/core";
import type { Json, JsonObject, ListKind } from "@postern/mcp-wire";
import type { Tool } from "../catalogue/tool.js";
import type { UpstreamServer } from "./upstream-server.js";

/**
 * Where tools, prompts and resources come from. All that a source offers is granted, validated, approved, scrubbed
 * and audited by the one pipeline. Where two sources want one name, the one that was added first keeps it.
 */
export interface ToolSource {
  /** For errors and the log. */
  readonly name: string;
  /** Its tools as they are now. This is asked again only after an announced change. */
  tools?(): readonly Tool[];
  /** Whole MCP servers, each offered under a prefix of its own. */
  servers?(): readonly UpstreamServer[];
  readonly content?: ContentProvider;
  /** Values to take out of results and of the audit log. */
  secrets?(): Iterable<string>;
  /** Called once, before anything is listed. Call `announce` whenever its tools, servers or secrets have changed. */
  open?(announce: () => void): unknown;
  /** Called at shutdown, once the calls in flight have ended. */
  close?(): unknown;
}

/** Prompts and resources, which may differ from one caller to the next. They are served under their own names. */
export interface ContentProvider {
  /** Whether this principal is offered any of it. */
  serves(principal: Principal): boolean;
  /** MCP's definitions of its prompts, resources or resource templates. */
  list(principal: Principal, kind: ListKind): JsonObject[] | Promise<JsonObject[]>;
  /** Whether it would answer a request for this prompt or resource. By default, whether `list` has it. */
  owns?(principal: Principal, kind: "prompts" | "resources", name: string): boolean | Promise<boolean>;
  /** The result of `prompts/get`, `resources/read` or an extension's method; undefined if there is no such thing. */
  request(principal: Principal, method: string, params: JsonObject): ContentResult | Promise<ContentResult>;
  /** The protocol extensions to advertise, and the methods that they add. */
  readonly extensions?: { readonly capabilities: JsonObject; readonly methods: readonly string[] };
  /** By default "external", which taints its reader. */
  readonly trust?: Trust;
}

type ContentResult = JsonObject | Json<JsonObject> | undefined;

/** Checks a source's shape. Unknown members are allowed, except likely misspellings such as `secret()`. */
export function checkSource(source: ToolSource): void {
  if (!source?.name) throw new PosternError("invalid_input", 'A tool source needs a "name".');
  for (const member of ["tools", "secrets"] as const) {
    const singular = member.slice(0, -1);
    if (source[member] || typeof Reflect.get(source, singular) !== "function") continue;
    throw new PosternError(
      "invalid_input",
      `The tool source "${source.name}" has "${singular}". Did you mean "${member}"?`,
    );
  }
}
