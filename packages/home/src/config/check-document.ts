import { z } from "zod";
import type { ConfigDocument } from "./config-document.js";
import { keyOf, parseAroundUnset, UnsetVariableError, unsetIn } from "./unset-variables.js";

export interface ConfigFault {
  /** Such as `approvals.deny[0].when`; "" for the top level. */
  place: string;
  message: string;
}

/** A check beyond the schema. It may be given a configuration that has faults. */
export type ConfigCheck<Config> = (
  config: Config,
  fault: (path: readonly PropertyKey[], message: string) => void,
) => unknown;

/** Finds every fault that can be found without the values of unset variables, and lists those variables. */
export async function checkDocument<Schema extends z.ZodObject>(
  schema: Schema,
  document: ConfigDocument,
  checks: readonly ConfigCheck<z.output<Schema>>[],
): Promise<{ config: z.output<Schema>; faults: ConfigFault[]; unset: string[] }> {
  const unset = unsetIn(document);
  const { config, faults: issues, notText } = parseAroundUnset(schema, document, unset);
  const faults = [
    ...issues.map(({ path, message }) => ({ path, message: message.replace(/^Invalid input: /, "") })),
    ...notText.map(({ path }) => ({ path, message: "only text can come from a variable. Write the value itself" })),
  ];
  const hasSchemaFaults = faults.length > 0;
  const settled = new Set([...unset, ...faults].map(({ path }) => keyOf(path)));
  for (const check of checks) {
    try {
      await check(config, (path, message) => {
        if (!settled.has(keyOf(path))) faults.push({ path: [...path], message });
      });
    } catch (error) {
      // A check may trip over a value that is wrong, which has been reported, or over one that is not known.
      if (!hasSchemaFaults && !(error instanceof UnsetVariableError)) throw error;
    }
  }
  return {
    config,
    faults: faults.map(({ path, message }) => ({ place: z.core.toDotPath(path), message })),
    unset: [...new Set(unset.map(({ variable }) => variable))].sort(),
  };
}
