import { Json } from "@postern/mcp-wire";
import type { OutputOf } from "@postern/server/operations";
import { details, table } from "../table.js";

/** The output of `why`: each caller's access, and rows for each of its tools. */
export function whyReport(output: Json): string {
  const sections = (output.value as OutputOf<"why">).callers.flatMap(({ tools, client, ...caller }) => {
    // Each grant and rule has a line of its own, so that a narrow column cuts none off.
    const rows = tools.flatMap(({ name, outcome, reason, grants, rules }) =>
      Array.from({ length: Math.max(1, grants.length, rules.length) }, (_, at) => {
        const [grant, rule] = [grants[at], rules[at]];
        return Json.of({
          tool: name,
          outcome,
          grants: grant ? grant.pattern + (grant.group ? ` (${grant.group})` : "") : null,
          rules: rule ? `${rule.action} ${rule.id}` : null,
          reason: at === 0 ? reason : null,
        });
      }),
    );
    const rules = new Map(tools.flatMap((tool) => tool.rules).map((rule) => [rule.id, Json.of(rule)]));
    return [
      details(Json.of({ ...(client && { client: `${client.name} (${client.authorization})` }), ...caller })),
      rows.length > 0 ? table(rows) : "It is granted no tool.",
      ...(rules.size > 0 ? [table([...rules.values()])] : []),
    ];
  });
  return sections.join("\n\n");
}
