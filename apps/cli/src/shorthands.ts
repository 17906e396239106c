import { statSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { PosternError } from "@postern/core";
import type { JsonObject } from "@postern/mcp-wire";

/** What only a command line can add to an operation's input: further words, the working folder, the environment. */
interface Shorthand {
  rest?: [name: string, description: string];
  complete(input: JsonObject, words: string[], isLocal: boolean): void | Promise<void>;
}

/** The gateway has a working folder of its own, so a path relative to ours would mean nothing to it. */
function anchored(word: string): string {
  const looksLikePath = /^\.|\/|\.\w+$/.test(word) && !/^[-@/]|:\/\//.test(word) && word.length < 255;
  return looksLikePath && statSync(word, { throwIfNoEntry: false }) ? resolve(word) : word;
}

const target: Shorthand = {
  rest: ["[target...]", "Its URL or, after --, its command and arguments"],
  complete(input, [first, ...args], isLocal) {
    if (first !== undefined) {
      if (input.command || input.url || input.args)
        throw new PosternError("invalid_input", "Give the command or URL once.");
      Object.assign(
        input,
        /^https?:\/\//i.test(first) && args.length === 0 ? { url: first } : { command: first, args },
      );
    }
    if (!isLocal) return;
    if (typeof input.cwd === "string") input.cwd = resolve(input.cwd);
    else {
      if (typeof input.command === "string") input.command = anchored(input.command);
      if (Array.isArray(input.args)) input.args = input.args.map((arg) => anchored(String(arg)));
    }
  },
};

export const SHORTHANDS: Record<string, Shorthand | undefined> = {
  "servers.add": target,
  "servers.update": target,
  "servers.import": {
    complete(input) {
      // Only the variables that the file mentions leave this process.
      const words = new Set(String(input.file).match(/\w+/g));
      const known = Object.entries({ ...process.env, userHome: homedir() }).filter(([name]) => words.has(name));
      input.variables = { ...Object.fromEntries(known), ...(input.variables as object) };
    },
  },
};
