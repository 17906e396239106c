import { isObject, Json, type JsonObject } from "@postern/mcp-wire";

const BLOCK_TYPES: readonly unknown[] = ["text", "image", "audio", "resource", "resource_link"];

function isContent(blocks: Json | undefined): boolean {
  return blocks?.isArray === true && blocks.items.every((block) => BLOCK_TYPES.includes(block.get("type")?.value));
}

/** JSON as a tool's result: as text and, where it is an object, as structured content too. */
export function jsonResult(json: Json): Json<JsonObject> {
  return Json.of({ content: [{ type: "text", text: json.text }], structuredContent: json.isObject ? json : undefined });
}

/** What a handler returned as a tool's result. It may return text, any JSON value, or a result of its own. */
export function toolResult(returned: unknown): Json<JsonObject> {
  if (returned === undefined) return Json.of({ content: [] });
  if (typeof returned === "string") return Json.of({ content: [{ type: "text", text: returned }] });
  const json = Json.of<JsonObject>(returned);
  return isObject(returned) && isContent(json.get("content")) ? json : jsonResult(json);
}
