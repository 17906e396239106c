import { setImmediate as nextTurn } from "node:timers/promises";
import { Json, type JsonObject } from "@postern/mcp-wire";

const UI = "ui://";

/**
 * Keeps one server's URIs and URI templates apart from others'. Its id goes in the scheme, so a valid URI stays valid
 * and a template still expands: `file:///a` becomes `mcp.docs+file:///a`. Hosts know an app by `ui://`, which is
 * kept: `ui://chart` becomes `ui://mcp.docs/chart`.
 */
export class UriNamespace {
  readonly #scheme: string;
  readonly #ui: string;

  constructor(serverId: string) {
    const mark = `mcp.${serverId.toLowerCase().replaceAll("_", ".")}`;
    this.#scheme = `${mark}+`;
    this.#ui = `${UI}${mark}/`;
  }

  qualify(uri: string): string {
    return uri.startsWith(UI) ? this.#ui + uri.slice(UI.length) : this.#scheme + uri;
  }

  /** The server's own URI; undefined for a URI that is not in this namespace. */
  unqualify(uri: string): string | undefined {
    if (uri.startsWith(this.#scheme)) return uri.slice(this.#scheme.length);
    return uri.startsWith(this.#ui) ? UI + uri.slice(this.#ui.length) : undefined;
  }
}

type Expose = (uri: string) => string;

export function withUri<T>(object: Json<T>, expose: Expose, field = "uri"): Json<T> {
  const uri = object.get(field)?.value;
  return typeof uri === "string" ? object.with({ [field]: expose(uri) }) : object;
}

/** Rewrites the `ui://` URIs of MCP Apps in `_meta`, where hosts use several different keys for them. */
export function withAppUris<T>(object: Json<T>, expose: Expose): Json<T> {
  const meta = object.get("_meta");
  if (!meta?.mentions('"ui:')) return object;
  const mapped = meta.mapStrings(
    (token) => token.startsWith('"ui:'),
    (text) => (text.startsWith(UI) ? expose(text) : text),
  );
  return object.with({ _meta: mapped });
}

function withBlockUris(block: Json, expose: Expose): Json {
  const type = block.get("type")?.value;
  if (type === "resource_link") return withUri(block, expose);
  const resource = type === "resource" ? block.get("resource") : undefined;
  return resource ? block.with({ resource: withUri(resource, expose) }) : block;
}

/** The items of a list that has URIs, changed. Other calls get turns while a long one is worked through. */
async function withEach(list: Json | undefined, change: (item: Json) => Json): Promise<Json | Json[] | undefined> {
  if (!list?.isArray || !list.mentionsKey("uri")) return list;
  const changed: Json[] = [];
  for (const { items } of list.batches()) {
    if (changed.length > 0) await nextTurn();
    const batch = items.map(change);
    if (batch.some(({ isLarge }) => isLarge)) changed.push(...batch);
    // Small items are kept as one text, since parsed ones take many times the memory.
    else if (batch.length > 0) changed.push(Json.trusted(batch.map(({ text }) => text).join()));
  }
  return changed;
}

async function withListedUris(result: Json<JsonObject>, expose: Expose): Promise<Json<JsonObject>> {
  return result.with({
    content: await withEach(result.get("content"), (block) => withBlockUris(block, expose)),
    contents: await withEach(result.get("contents"), (contents) => withUri(contents, expose)),
    messages: await withEach(result.get("messages"), (message) => {
      const block = message.get("content");
      return block ? message.with({ content: withBlockUris(block, expose) }) : message;
    }),
  });
}

/** The result of a tool, a prompt or a read, with each URI that a client might follow rewritten by `expose`. */
export function withResultUris(result: Json<JsonObject>, expose: Expose): Json<JsonObject> | Promise<Json<JsonObject>> {
  const marked = withAppUris(result, expose);
  const hasUris = (field: string): boolean | undefined => marked.get(field)?.mentionsKey("uri");
  return hasUris("content") || hasUris("contents") || hasUris("messages") ? withListedUris(marked, expose) : marked;
}
