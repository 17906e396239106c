import { createInterface } from "node:readline/promises";
import { PosternError } from "@postern/core";
import type { Json, JsonObject } from "@postern/mcp-wire";
import type { Variable } from "@postern/server/operations";
import { readSecret } from "../read-secret.js";
import { printable } from "../table.js";

async function readLine(prompt: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  terminal.on("SIGINT", () => process.exit(130));
  // Ctrl-D rejects the question, and means that nothing was typed.
  return terminal
    .question(prompt)
    .catch(() => "")
    .finally(() => terminal.close());
}

async function ask({ name, description, required, secret, default: fallback, choices }: Variable): Promise<string> {
  const notes = [choices.join(", "), fallback ? `default ${fallback}` : required ? "" : "optional"].filter(Boolean);
  const prompt = printable(`${name}${notes.length > 0 ? ` (${notes.join("; ")})` : ""}: `);
  if (description) console.error(printable(description));
  for (;;) {
    const answer = (await (secret ? readSecret(prompt) : readLine(prompt))).trim() || (fallback ?? "");
    if (answer === "" && required)
      throw new PosternError("invalid_input", `${name} needs a value. Nothing was changed.`);
    if (answer === "" || choices.length === 0 || choices.includes(answer)) return answer;
  }
}

/** Performs an operation and, if it lacks variables and there is a terminal, asks for them and performs it again. */
export async function askingForVariables(input: JsonObject, perform: () => Promise<Json>): Promise<Json> {
  try {
    return await perform();
  } catch (error) {
    const variables: Variable[] | undefined = error instanceof PosternError ? Object(error.data).variables : undefined;
    if (!variables || !process.stdin.isTTY) throw error;
    const answers: [string, string][] = [];
    for (const variable of variables) answers.push([variable.name, await ask(variable)]);
    input.variables = { ...(input.variables as object), ...Object.fromEntries(answers) };
    return perform();
  }
}
