import { createInterface } from "node:readline/promises";
import { PosternError } from "@postern/core";
import type { Json, JsonObject } from "@postern/mcp-wire";
import type { InputOf } from "@postern/server/operations";
import type { OptionValues } from "commander";
import { performNamed } from "../gateway-client.js";
import { table } from "../table.js";

async function confirm(): Promise<void> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question("Go on? [y/N] ").catch(() => "");
  terminal.close();
  if (!/^y(?:es)?$/i.test(answer.trim())) throw new PosternError("cancelled", "Nothing was changed.");
}

/**
 * Lists what depends on the thing in `field` before it is deleted or, if there is a `newName` field, renamed. At a
 * terminal it then asks.
 */
export function showingDependents(kind: InputOf<"dependents">["kind"], field: string, newName?: string) {
  return {
    options: [["--yes", "Do not ask, though other things depend on it"]] as [string, string][],
    async run({ url, yes, json }: OptionValues, perform: () => Promise<Json>, _isLocal: boolean, input: JsonObject) {
      if (newName && (input[newName] ?? input[field]) === input[field]) return perform();
      // A key that may not ask, or a name that is wrong, is for the operation itself to refuse or allow.
      const found = await performNamed("dependents", { kind, name: input[field], agent: input.agent }, url).then(
        (output) => output.get("dependents")?.items ?? [],
        () => [],
      );
      if (found.length === 0) return perform();
      console.error(`These depend on it:\n${table(found)}\n`);
      if (process.stdin.isTTY && !yes && !json) await confirm();
      return perform();
    },
  };
}
