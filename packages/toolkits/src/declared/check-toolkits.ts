import { setImmediate as nextTurn } from "node:timers/promises";
import { duplicateReporter, type ReportFault, reportRefusal } from "@postern/core";
import { checkProviderUse, type ProviderSettings } from "@postern/credentials";
import type { Toolkit, ToolRecord } from "../tool-fields.js";
import { toolFault } from "../tool-rules.js";
import { type DeclaredTool, type DeclaredToolkit, recordOf, slugOfDeclared } from "./toolkit-config.js";

/** What declared toolkits have to fit in with. */
export interface ToolkitSurroundings {
  /** The providers that will exist, by name. */
  providers: ReadonlyMap<string, ProviderSettings>;
  /** What was made at run time, and is not taken over by the declarations. */
  stored: readonly { toolkit: Toolkit; tools: readonly ToolRecord[] }[];
  /** The text of the input schemas that are in use, and so need no second check. */
  validSchemas: ReadonlySet<string>;
  /** Names the source, other than toolkits, that has a tool of this name. */
  sourceOfTool(name: string): string | undefined;
}

/** Where variables may be unset, as in CI, text still holds its references. */
const REFERENCE = /\$\{\w+\}/g;

function checkTool(
  tool: DeclaredTool,
  { providers, validSchemas }: ToolkitSurroundings,
  fault: (text: string) => void,
): void {
  const { http, ...record } = recordOf(tool, "");
  const function_name = record.function_name.replace(REFERENCE, "unset");
  const path = http?.path?.replace(REFERENCE, "unset");
  const inTool = toolFault({ ...record, function_name, http: http && { ...http, path } }, validSchemas);
  if (inTool) fault(inTool);
  // As at run time, a tool can be switched off even if its credential no longer fits.
  const name = record.is_active ? record.credential_provider_name : null;
  if (name) checkProviderUse(providers, name, record.requires_credentials ? function_name : undefined);
}

/** Reports what creating these toolkits and their tools at run time would refuse. */
export async function checkDeclaredToolkits(
  declared: readonly DeclaredToolkit[],
  surroundings: ToolkitSurroundings,
  fault: ReportFault,
): Promise<void> {
  const { stored, sourceOfTool } = surroundings;
  const holders = new Map(stored.flatMap(({ toolkit, tools }) => tools.map(({ name }) => [name, toolkit.slug])));
  const [uniqueToolkit, uniqueTool] = [duplicateReporter(fault), duplicateReporter(fault)];
  for (const [at, toolkit] of declared.entries()) {
    const slug = slugOfDeclared(toolkit);
    const place = ["toolkits", at, "name"];
    for (const name of new Set([toolkit.name, slug])) uniqueToolkit(place, name);
    const namesake = stored.find(({ toolkit: other }) =>
      [other.name, other.slug].some((name) => name === toolkit.name || name === slug),
    )?.toolkit;
    if (namesake) {
      const remedy = `Add slug = "${namesake.slug}" to take it over, or choose another name.`;
      fault(place, `The toolkit "${namesake.name}" was made at run time with another slug. ${remedy}`);
    }
    for (const [index, tool] of toolkit.tools.entries()) {
      // Calls go on while a large toolkit is checked.
      await nextTurn();
      const path = ["toolkits", at, "tools", index];
      uniqueTool([...path, "name"], tool.name);
      const otherSource = tool.is_active === false ? undefined : sourceOfTool(tool.name);
      const holder = holders.has(tool.name) ? `the toolkit "${holders.get(tool.name)}"` : otherSource;
      if (holder) fault([...path, "name"], `There is already a tool "${tool.name}", of ${holder}.`);
      reportRefusal(fault, [...path, "credential_provider_name"], () =>
        checkTool(tool, surroundings, (text) => {
          const [, field = "", reason = text] = /^([\w.]+): (.*)$/s.exec(text) ?? [];
          fault([...path, ...field.split(".")], reason);
        }),
      );
    }
  }
}
