import { type Cancellation, PosternError } from "@postern/core";
import { EMPTY_OBJECT, Json, type JsonObject, LISTS, type ListKind, RpcCode } from "@postern/mcp-wire";
import type { Connection } from "../client/connection.js";

export interface FetchedList {
  items: Map<string, Json<JsonObject>>;
  problems: string[];
}

const MAX_PAGES = 10_000;

/** Reads every page of one list, keeping each item as it came. One bad item or cursor loses nothing else. */
export async function fetchList(
  connection: Connection,
  kind: ListKind,
  cancellation: Cancellation,
): Promise<FetchedList> {
  const { method, feature, id } = LISTS[kind];
  const list: FetchedList = { items: new Map(), problems: [] };
  const declared = connection.negotiated.capabilities[feature] !== undefined;
  // Some servers have tools and forget to say so.
  if (!declared && kind !== "tools") return list;

  const cursors = new Set<string>();
  for (let params = EMPTY_OBJECT; ; ) {
    const { result, error } = await connection.request(method, params, { cancellation });
    if (error) {
      if (!declared || error.value.code === RpcCode.MethodNotFound) return list;
      throw new PosternError("upstream_failed", `${method} failed: ${error.value.message}`);
    }
    for (const item of result.get(kind)?.items ?? []) {
      const key = item.get(id)?.value;
      if (typeof key !== "string" || key === "") list.problems.push(`${method}: an item without a ${id} was left out`);
      else if (!list.items.has(key)) list.items.set(key, item as Json<JsonObject>);
      else if (list.items.get(key)?.text !== item.text)
        list.problems.push(`${method}: "${key}" is listed twice; the first is used`);
    }
    const cursor = result.get("nextCursor")?.value;
    if (typeof cursor !== "string") return list;
    if (cursors.has(cursor) || cursors.size === MAX_PAGES) {
      // An empty cursor is a valid one, but many servers mean "no more" by it.
      if (cursor !== "")
        list.problems.push(`${method}: its cursor repeats or never ends, so the list may be incomplete`);
      return list;
    }
    cursors.add(cursor);
    params = Json.of({ cursor });
  }
}
