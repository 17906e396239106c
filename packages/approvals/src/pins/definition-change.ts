import { canonical, Json, type JsonObject, toolForEra, visitSchemas } from "@postern/mcp-wire";

/** A tool definition without the parts that depend on the protocol version in which it was listed. */
function comparable(tool: Json<JsonObject>): Json<JsonObject> {
  return toolForEra(tool, "legacy").with({ execution: undefined });
}

/** A tool definition without its titles, descriptions, comments and icons. */
function withoutProse(tool: Json<JsonObject>): string {
  const { title, description, icons, ...rest }: JsonObject = JSON.parse(tool.text);
  const annotations = { ...(rest.annotations as JsonObject | undefined), title: undefined };
  for (const schema of [rest.inputSchema, rest.outputSchema]) {
    visitSchemas(schema, (node) => {
      for (const keyword of ["title", "description", "$comment"])
        if (typeof node[keyword] === "string") node[keyword] = undefined;
    });
  }
  return canonical(Json.of({ ...rest, annotations }));
}

/** How a tool differs from its pin. Key order and spacing are no difference. */
export function changeBetween(
  pinned: Json<JsonObject> | undefined,
  live: Json<JsonObject>,
): "new" | "prose" | "definition" | undefined {
  if (!pinned) return "new";
  if (pinned.text === live.text) return undefined;
  const [before, after] = [comparable(pinned), comparable(live)];
  if (canonical(before) === canonical(after)) return undefined;
  return withoutProse(before) === withoutProse(after) ? "prose" : "definition";
}

/** A definition spread over lines in a stable order, for a person to compare. */
export function formatForDiff(json: Json, indent = ""): string {
  const inner = `${indent}  `;
  const lines = json.isArray
    ? json.items.map((item) => formatForDiff(item, inner))
    : [...json.members].map(([key, member]) => `${JSON.stringify(key)}: ${formatForDiff(member, inner)}`).sort();
  if (lines.length === 0) return canonical(json);
  return `${json.isArray ? "[" : "{"}\n${lines.map((line) => inner + line).join("\n")}\n${indent}${json.isArray ? "]" : "}"}`;
}
