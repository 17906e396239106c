import { dereference } from "@apidevtools/json-schema-ref-parser";
import { messageOf, PosternError } from "@postern/core";
import { isObject, type JsonObject } from "@postern/mcp-wire";

export interface OpenApiDocument {
  root: JsonObject;
  /** What the things that `$ref` pointed to were called. */
  names: Map<unknown, string>;
}

/** Parses JSON or YAML and resolves the references within it. It reads no file and fetches nothing. */
export async function readDocument(text: string): Promise<OpenApiDocument> {
  const names = new Map<unknown, string>();
  const source = text.replace(/^\uFEFF/, "");
  let root: unknown;
  try {
    root = await dereference(`memory:///document.${source.trimStart().startsWith("{") ? "json" : "yaml"}`, {
      parse: { text: false, binary: false },
      resolve: { external: false, file: false, http: false, memory: { order: 1, canRead: true, read: () => source } },
      dereference: {
        // Neither is read, and a broken reference in an example should not stop an import.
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
      ?.replace(/memory:\S*document\.\w+:? ?/g, "");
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
