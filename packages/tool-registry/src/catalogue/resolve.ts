import { type Effect, PosternError } from "@postern/core";
import { Json, type JsonObject, type RelayedMethod } from "@postern/mcp-wire";
import { mayRenameTo } from "../overrides/override-names.js";
import type { NamespacedServer } from "../sources/namespaced-server.js";
import type { Callable } from "./tool.js";
import type { View } from "./view.js";

const READS: readonly Effect[] = ["read"];

/** What a request names. */
export interface Subject {
  method: string;
  category: "tool_call" | "prompt" | "resource";
  name: string;
}

/** The outcome of looking a subject up in a caller's view. `callable` is undefined if it is unknown or not granted. */
export interface Resolution {
  view: View;
  subject: Subject;
  callable: Callable | undefined;
  /** Looks the subject up afresh, since the catalogue may change while a call waits. */
  resolveAgain(): Callable | undefined;
  /** The caller's view as it is now, where that can change. */
  viewAgain?(): View;
}

export function subjectOf(method: RelayedMethod, params: Json<JsonObject>): Subject {
  if (method === "tools/call") return { method, category: "tool_call", name: String(params.get("name")?.value) };
  const ref = method === "completion/complete" ? params.get("ref") : params;
  const isPrompt = method === "prompts/get" || ref?.get("type")?.value === "ref/prompt";
  return {
    method,
    category: isPrompt ? "prompt" : "resource",
    name: String(ref?.get(isPrompt ? "name" : "uri")?.value),
  };
}

/** The `not_found` error. It explains why only to a caller whose grants would cover the subject. */
export function unknown({ category, name }: Subject, view?: View): PosternError {
  const held = category === "tool_call" ? view?.heldTool(name) : undefined;
  if (held) {
    return new PosternError(
      "not_found",
      `Tool ${held.name} is new or has changed, and waits for an administrator to run: postern servers diff ${held.server}; then: postern servers accept ${held.server}`,
    );
  }
  const down = view?.servers.find(
    ({ listing, prefix, upstream }) =>
      !listing.complete && ((prefix !== "" && name.startsWith(prefix)) || mayRenameTo(upstream, name)),
  );
  const shown = name.slice(0, 500);
  if (category === "resource")
    return new PosternError("not_found", `Resource not found: ${shown}`, { data: { uri: name } });
  const why = down ? `: the server "${down.upstream.id}" has not connected, so what it offers is not known` : "";
  return new PosternError("not_found", `${category === "prompt" ? "Prompt" : "Tool"} ${shown} not found${why}`);
}

/** Resolves and authorises in one step: only what the caller sees can be found. */
export function resolve(view: View, method: RelayedMethod, { category, name }: Subject): Callable | undefined {
  if (category === "tool_call") return view.tool(name);
  const relayed = (server: NamespacedServer, rename: JsonObject): Callable => ({
    name,
    server: server.upstream.id,
    secrets: server.upstream.secrets,
    effects: READS,
    trust: "external",
    async invoke(params, caller) {
      if (method !== "completion/complete") return server.relay({ method, params: params.with(rename) }, caller);
      // The gateway always advertises completions, so it answers with an empty list for a server that has none.
      if (!server.listing.capabilities.completions) return { result: Json.of({ completion: { values: [] } }) };
      return server.relay({ method, params: params.with({ ref: params.get("ref")?.with(rename) }) }, caller);
    },
  });
  if (category === "prompt") {
    const prompt = view.prompt(name);
    return prompt && relayed(prompt.server, { name: prompt.ownName });
  }
  const located = view.locate(name);
  return located && relayed(located.server, { uri: located.uri });
}
