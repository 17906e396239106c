import { PosternError, type Principal } from "@postern/core";
import { Json, type JsonObject, type ListKind } from "@postern/mcp-wire";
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

/** A catalogue with a supplement in front of it. Tool calls pass straight through. */
export function supplemented(base: Catalogue, supplement: Supplement): Catalogue {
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
      return supplement
        .request(caller.principal, method, params.value)
        .then((result) => (result ? { result } : base.request(method, params, caller)));
    },

    extension(principal, method, params) {
      if (!EXTENSION_METHODS.includes(method) || !supplement.serves(principal)) return undefined;
      return supplement.request(principal, method, params.value).then((result) => {
        if (result) return { result };
        throw new PosternError("not_found", `No skill is served at ${params.value.uri}`);
      });
    },
  };
}
