import { setImmediate as nextTurn } from "node:timers/promises";
import type { NamespacedServer } from "../sources/namespaced-server.js";
import type { CatalogueSnapshot } from "./snapshot.js";

/** What the catalogue made of one server's listing. */
export interface ServerReport {
  prefix: string;
  /** The names of the tools that are served. */
  tools: string[];
  /** Tools that call themselves destructive, and are not marked as dangerous. */
  destructive: string[];
  /** Tools that are new or changed, and wait for review. */
  held: string[];
  problems: string[];
}

/** The most time that a report spends compiling a server's schemas to find the bad ones. */
const COMPILE_BUDGET_MS = 1000;

export async function reportOn(
  server: NamespacedServer | undefined,
  catalogue: CatalogueSnapshot,
): Promise<ServerReport> {
  if (!server) return { prefix: "", tools: [], destructive: [], held: [], problems: [] };
  const problems = catalogue.problemsOf(server);
  const deadline = performance.now() + COMPILE_BUDGET_MS;
  for (const { ownName, validator } of server.tools.filter(({ validates }) => validates)) {
    if (!validator.isCompiled && (await nextTurn().then(() => performance.now() > deadline))) continue;
    if (validator.problem)
      problems.push(`The arguments of "${ownName}" are left to the server to validate: ${validator.problem}`);
  }
  return {
    prefix: server.prefix,
    destructive: server.tools.flatMap(({ ownName, definition, enabled, dangerous }) =>
      enabled && !dangerous && definition.get("annotations")?.get("destructiveHint")?.value === true ? [ownName] : [],
    ),
    tools: server.tools.flatMap((tool) => (catalogue.tool(tool.name) === catalogue.classify(tool) ? [tool.name] : [])),
    held: server.tools.flatMap(({ name, held }) => (held ? [name] : [])),
    problems,
  };
}
