import type { Operation } from "@postern/core";
import { isObject, type Json, type JsonObject } from "@postern/mcp-wire";
import { details, printable, table } from "./table.js";

function toolResult(result: Json): string {
  const blocks = (result.get("content")?.items ?? []).map((block) => {
    const { type, text, data, mimeType } = block.value as JsonObject;
    if (typeof text === "string") return text;
    return typeof data === "string"
      ? `[${type}: ${mimeType}, ${Buffer.byteLength(data, "base64")} bytes; add --json for it]`
      : block.text;
  });
  const text = blocks.length > 0 ? blocks.join("\n") : (result.get("structuredContent")?.text ?? "");
  return process.stdout.isTTY ? printable(text) : text;
}

function forPeople({ name, cli }: Operation, output: Json): string {
  if (name === "tools.call") return toolResult(output);
  if (output.isArray) return table(output.value as JsonObject[], cli?.columns);
  const { warnings, key, has_more, ...thing } = output.value as JsonObject;
  const [first, ...others] = Object.values(thing);
  if (Array.isArray(first) && others.length === 0) {
    return table(first, cli?.columns) + (has_more ? "\nThere are more: use --offset or --limit." : "");
  }
  const secret = typeof key === "string" ? `\n\nThe key, which is shown only now:\n\n  ${key}\n` : "";
  return details(thing, cli?.columns) + secret;
}

/** Prints an operation's output. A tool's own failure goes to stderr, and makes the command fail. */
export function present(operation: Operation, output: Json, asJson = false): void {
  const failed = output.get("isError")?.value === true;
  if (failed) process.exitCode = 1;
  if (asJson) return console.log(output.text);
  console[failed ? "error" : "log"](forPeople(operation, output));
  const warnings = isObject(output.value) && operation.name !== "tools.call" ? output.value.warnings : undefined;
  for (const warning of Array.isArray(warnings) ? warnings : []) console.error(`Warning: ${printable(warning)}`);
}
