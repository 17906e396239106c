import { Json } from "@postern/mcp-wire";
import type { OutputOf } from "@postern/server/operations";
import { details, table } from "./table.js";

/** The output of `why`: each caller's access, and a row for each of its tools. */
export function whyReport(output: Json): string {
  const sections = (output.value as OutputOf<"why">).callers.flatMap(({ tools, ...caller }) => {
    const rows = tools.map(({ name, outcome, reason, grants, rules }) =>
      Json.of({
        tool: name,
        outcome,
        grants: grants.map(({ pattern, group }) => (group ? `${pattern} (${group})` : pattern)),
        rules: rules.map(({ id, action }) => `${action} ${id}`),
        reason,
      }),
    );
    const rules = new Map(tools.flatMap((tool) => tool.rules).map((rule) => [rule.id, Json.of(rule)]));
    return [
      details(Json.of(caller)),
      rows.length > 0 ? table(rows) : "It is granted no tool.",
      ...(rules.size > 0 ? [table([...rules.values()])] : []),
    ];
  });
  return sections.join("\n\n");
}
