import type { Operation } from "@postern/core";
import type { Json, JsonObject } from "@postern/mcp-wire";
import { fieldsOf } from "@postern/server/operations";

/** The members of an output that are about its paging, and not for a table. */
export function withoutPaging(output: Json): Json {
  if (!output.get("has_more")) return output;
  const total = output.get("total");
  return output.with({
    has_more: undefined,
    next_before: undefined,
    next_offset: undefined,
    total: total?.isObject ? total : undefined,
  });
}

/** What to say under a list that is not whole. */
export function moreNote(operation: Operation, input: JsonObject, output: Json): string | undefined {
  const fields = fieldsOf(operation);
  const flags = fields.has("offset") ? "--offset or --limit" : "--limit";
  // A bare list can't say that it goes on, but only a full page may.
  if (output.isArray)
    return output.items.length === (input.limit ?? fields.get("limit")?.default)
      ? `There may be more: use ${flags}.`
      : undefined;
  const more = output.get("has_more");
  if (more?.isObject) {
    const cut = more.keys.filter((table) => more.get(table)?.value);
    return cut.length > 0 ? `There are more than are shown in: ${cut.join(", ")}` : undefined;
  }
  if (!more?.value || output.get("next_before")) return undefined;
  const total = output.get("total")?.value;
  return `There are more${typeof total === "number" ? ` (${total} in all)` : ""}: use ${flags}.`;
}
