import { suggest } from "@postern/core";
import type { Json, JsonObject, Listing } from "@postern/mcp-wire";
import { z } from "zod";
import type { Tool } from "../catalogue/tool.js";
import type { ServerNaming } from "./override-names.js";
import { argumentNames } from "./schema-without-fixed.js";

type OverriddenTool = Tool & { ownName: string; validates: boolean; validator: { schema: Json<JsonObject> } };

interface OverriddenServer {
  readonly listing: Listing;
  readonly naming: ServerNaming;
  readonly tools: readonly OverriddenTool[];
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
  const unnamed = naming.problems.get(ownName);
  return [...(unnamed ? [unnamed] : []), ...(tool?.fixed ? fixedProblems(tool, tool.fixed.values) : [])];
}

/** Callers can't see a fixed argument, so they could make nothing of an error about one. */
function fixedProblems({ ownName, validator: { schema }, validates }: OverriddenTool, fixed: Json): string[] {
  const declared = argumentNames(schema);
  return [...fixed.members].flatMap(([name, { value }]) => {
    const subject = `The override of "${ownName}" fixes "${name}"`;
    if (declared.length > 0 && !declared.includes(name))
      return [`${subject}, which is not in its schema.${suggest(name, declared)}`];
    const types = [schema.get("properties")?.get(name)?.get("type")?.value ?? []].flat();
    const fits =
      types.includes(z.core.util.getParsedType(value)) || (Number.isInteger(value) && types.includes("integer"));
    return !validates || types.length === 0 || fits
      ? []
      : [`${subject} to a value that is not of type ${types.join(" or ")}.`];
  });
}
