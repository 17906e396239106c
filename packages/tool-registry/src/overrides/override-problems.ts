import { suggest } from "@postern/core";
import type { Json, JsonObject, Listing } from "@postern/mcp-wire";
import type { Tool } from "../catalogue/tool.js";
import type { ServerNaming } from "./override-names.js";
import { argumentNames } from "./schema-without-fixed.js";

interface OverriddenServer {
  readonly listing: Listing;
  readonly naming: ServerNaming;
  readonly tools: readonly (Tool & { ownName: string; validator: { schema: Json<JsonObject> } })[];
}

/** What is probably wrong with the override of one of a server's tools. */
export function overrideProblems({ listing, naming, tools }: OverriddenServer, ownName: string): string[] {
  if (listing.complete && !listing.tools.has(ownName)) {
    const meant = tools.find(({ names }) => names.includes(ownName))?.ownName;
    const advice = meant
      ? ` Use the server's own name for it, "${meant}".`
      : suggest(ownName, [...listing.tools.keys()]);
    return [`An override is for "${ownName}", which it does not list.${advice}`];
  }
  const tool = tools.find((each) => each.ownName === ownName);
  const declared = tool?.fixed ? argumentNames(tool.validator.schema) : [];
  const strays = declared.length > 0 ? (tool?.fixed?.values.keys ?? []).filter((name) => !declared.includes(name)) : [];
  return [
    naming.problems.get(ownName) ?? [],
    strays.map(
      (name) => `The override of "${ownName}" fixes "${name}", which is not in its schema.${suggest(name, declared)}`,
    ),
  ].flat();
}
