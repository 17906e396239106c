import { type Accounting, PosternError, type Principal, takeRate } from "@postern/core";
import { Json, type JsonObject, type ListKind, type Reply } from "@postern/mcp-wire";
import type { Catalogue } from "./catalogue.js";

/** Prompts and resources of the gateway's own, and the protocol extensions by which they are also served. */
export interface Supplement {
  readonly extensions: JsonObject;
  serves(principal: Principal): boolean;
  list(principal: Principal, kind: ListKind): Promise<JsonObject[]>;
  /** Undefined for a request that names nothing of its own. */
  request(principal: Principal, method: string, params: JsonObject): Promise<Json<JsonObject> | undefined>;
}

const EXTENSION_METHODS = ["skills/list", "skills/get"];

/**
 * A catalogue with a supplement in front of it. Tool calls pass straight through. What the supplement serves is
 * rate-limited and audited, as what an upstream serves is.
 */
export function supplemented(base: Catalogue, supplement: Supplement, accounting: Accounting): Catalogue {
  const own = async (principal: Principal, method: string, params: JsonObject): Promise<Reply | undefined> => {
    const startedAt = performance.now();
    const result = await supplement.request(principal, method, params);
    if (!result) return undefined;
    const category = method === "prompts/get" ? "prompt" : "resource";
    const entry = { category, name: String(params.name ?? params.uri ?? method), principal, via: "mcp" } as const;
    await takeRate(accounting, entry);
    if (method !== "skills/list" && method !== "completion/complete")
      await accounting.audit.record({ ...entry, status: "ok", durationMs: performance.now() - startedAt });
    return { result };
  };
  return {
    instructions: (principal) => base.instructions(principal),
    mirroredParams: (principal, tool) => base.mirroredParams(principal, tool),
    watch: (uri, watcher, listener) => base.watch(uri, watcher, listener),
    extensions: (principal) => (supplement.serves(principal) ? supplement.extensions : undefined),

    async list(principal, kind, era) {
      const theirs = await base.list(principal, kind, era);
      const ours = kind !== "tools" && supplement.serves(principal) ? await supplement.list(principal, kind) : [];
      if (ours.length === 0) return theirs;
      const opening = Json.of(ours).text.slice(0, -1) + (theirs.length > "[]".length ? "," : "");
      return Buffer.concat([Buffer.from(opening), theirs.subarray(1)]);
    },

    request(method, params, caller) {
      if (method === "tools/call" || !supplement.serves(caller.principal)) return base.request(method, params, caller);
      return own(caller.principal, method, params.value).then((reply) => reply ?? base.request(method, params, caller));
    },

    extension(principal, method, params) {
      if (!EXTENSION_METHODS.includes(method) || !supplement.serves(principal)) return undefined;
      return own(principal, method, params.value).then((reply) => {
        if (reply) return reply;
        throw new PosternError("not_found", `No skill is served at ${params.value.uri}`);
      });
    },
  };
}
