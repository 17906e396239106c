import { PosternError } from "@postern/core";
import { parse } from "shell-quote";
import { type Lookup, PLACEHOLDER } from "./placeholders.js";

export interface CommandLine {
  env: Record<string, string>;
  words: string[];
}

const QUOTED_OR_ESCAPED = /\\.|'[^']*'|"(?:\\.|[^"\\])*"/gs;

function needsShell(what: string): never {
  throw new PosternError(
    "invalid_input",
    `its command has ${what}, which needs a shell. Write it as "command": "sh", "args": ["-c", "THE COMMAND"]`,
  );
}

/** Splits a command as a shell would. The value of a placeholder or variable stays within its word. */
export function splitCommand(line: string, variable: Lookup): CommandLine {
  // A placeholder's value is put back after the split, whatever quotes stand around it.
  const values: string[] = [];
  const masked = line
    .trim()
    .replace(PLACEHOLDER, (_, name, fallback) => `\0${values.push(variable(name, fallback))}\0`);
  const unquoted = masked.replace(QUOTED_OR_ESCAPED, "");
  if (/["']/.test(unquoted)) throw new PosternError("invalid_input", "its command has a quote that is not closed");
  if (unquoted.includes("\n")) needsShell("several lines");
  const substitutable = masked.replace(QUOTED_OR_ESCAPED, (text) => (text.startsWith('"') ? text : ""));
  if (/`|\$\(/.test(substitutable)) needsShell("a command substitution");

  const words = parse(masked, (name) => (name ? variable(name) : "$"))
    .flatMap((entry) => {
      if (typeof entry === "string") return entry;
      if ("comment" in entry) return [];
      if (entry.op !== "glob") return needsShell(`"${entry.op}"`);
      // A glob in a flag or a URL matches no file, so a shell would leave it unchanged.
      return /^-|=|:\/\//.test(entry.pattern) ? entry.pattern : needsShell("a file pattern");
    })
    .map((word) => word.replace(/\0(\d+)\0/g, (_, count) => values[count - 1] ?? ""));

  const env: Record<string, string> = {};
  for (;;) {
    const [, name, value = ""] = /^([A-Za-z_]\w*)=(.*)$/s.exec(words[0] ?? "") ?? [];
    if (!name) return { env, words };
    env[name] = value;
    words.shift();
  }
}
