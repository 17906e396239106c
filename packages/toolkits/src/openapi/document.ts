import { dereference, parse } from "@apidevtools/json-schema-ref-parser";
import { messageOf, PosternError } from "@postern/core";
import { isObject, type JsonObject } from "@postern/mcp-wire";

export interface OpenApiDocument {
  root: JsonObject;
  /** The name that each resolved `$ref` gave its target. */
  names: Map<unknown, string>;
}

/** Carries out YAML's `<<: *anchor`, which the parser leaves as a plain key. */
function applyMergeKeys(node: unknown, seen = new Set<unknown>()): void {
  if (typeof node !== "object" || node === null || seen.has(node)) return;
  seen.add(node);
  for (const child of Object.values(node)) applyMergeKeys(child, seen);
  if (!isObject(node) || !("<<" in node)) return;
  const inherited = [node["<<"]].flat().filter(isObject).flatMap(Object.entries);
  delete node["<<"];
  for (const [key, value] of inherited) if (!(key in node)) node[key] = value;
}

/** Parses JSON or YAML and resolves the references within it. It reads no file and fetches nothing. */
export async function readDocument(text: string): Promise<OpenApiDocument> {
  const names = new Map<unknown, string>();
  const source = text.replace(/^\uFEFF/, "");
  const isJson = source.trimStart().startsWith("{");
  const url = `memory:///document.${isJson ? "json" : "yaml"}`;
  const options = {
    parse: { text: false, binary: false },
    resolve: { external: false, file: false, http: false, memory: { order: 1, canRead: true, read: () => source } },
  } as const;
  let root: unknown;
  try {
    root = await parse(url, options);
    if (!isJson) applyMergeKeys(root);
    root = await dereference(url, root as object, {
      ...options,
      dereference: {
        // These parts are never read, and a broken reference in an example should not stop an import.
        excludedPathMatcher: (path: string) =>
          /^[^#]*#\/(?:paths\/[^/]+\/[a-z]+\/(?:responses|callbacks)|components\/(?:examples|responses)|x-[^/]*|webhooks)$/.test(
            path,
          ),
        onDereference: (path: string, value: unknown) => names.set(value, path.split("/").at(-1) ?? ""),
      },
    });
  } catch (error) {
    const fault = messageOf(error)
      .split("\n")[0]
      ?.replace(/(?:Error parsing )?memory:\S*document\.\w+:? ?/g, "")
      .replace(/.*is not a valid JSON Schema/, "it is empty, or is not a JSON or YAML object");
    throw new PosternError("invalid_input", `The document can't be read: ${fault}`);
  }
  if (isObject(root) && /^3(?:\.[01](?:\.|$)|$)/.test(String(root.openapi))) return { root, names };
  const found = isObject(root) && root.swagger ? "Swagger 2.0, which must be converted first" : "not marked as one";
  throw new PosternError("invalid_input", `Only OpenAPI 3.0 and 3.1 documents can be imported, and this is ${found}.`);
}

export function objectIn(parent: unknown, key: string): JsonObject {
  const value = isObject(parent) ? parent[key] : undefined;
  return isObject(value) ? value : {};
}

export function objectsIn(parent: unknown, key: string): JsonObject[] {
  const value = isObject(parent) ? parent[key] : undefined;
  return Array.isArray(value) ? value.filter(isObject) : [];
}
