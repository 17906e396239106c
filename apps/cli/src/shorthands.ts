import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { PosternError } from "@postern/core";
import { Json, type JsonObject } from "@postern/mcp-wire";
import { homeAt } from "@postern/server/operations";
import type { OptionValues } from "commander";
import { contentsOf } from "./command-input.js";
import { performNamed } from "./gateway-client.js";
import { askingForVariables } from "./installing/ask-variables.js";
import { showingDependents } from "./prompts/confirm-dependents.js";
import { readSecret } from "./read-secret.js";
import { printable } from "./table.js";
import { watchEval } from "./watch-eval.js";

/** What only a command line can add to an operation's input: further words, the working folder, the environment. */
interface Shorthand {
  rest?: [name: string, description: string];
  complete?(input: JsonObject, words: string[], isLocal: boolean): void | Promise<void>;
  /** Printed after an error in the command line, such as an unknown flag. */
  usageHint?: string;
  /** Flags that are no input of the operation. */
  options?: [flags: string, description: string][];
  /** Gives the output in place of `perform`, which it may call. */
  run?(options: OptionValues, perform: () => Promise<Json>, isLocal: boolean, input: JsonObject): Promise<Json>;
  /** Runs in place of printing the output, to follow the work interactively. */
  follow?(output: JsonObject, url: string | undefined): Promise<void>;
}

/** Makes a word absolute if it names an existing file, since the gateway has another working folder. */
function absoluteIfPath(word: string): string {
  const looksLikePath = /^\.|\/|\.\w+$/.test(word) && !/^[-@/]|:\/\//.test(word) && word.length < 255;
  return looksLikePath && statSync(word, { throwIfNoEntry: false }) ? resolve(word) : word;
}

function makePathsAbsolute(input: JsonObject): void {
  if (typeof input.cwd === "string") input.cwd = resolve(input.cwd);
  else if (Array.isArray(input.args)) input.args = input.args.map((arg) => absoluteIfPath(String(arg)));
}

const serverTarget: Shorthand = {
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
    if (typeof input.command === "string" && !input.cwd && !input.package)
      input.command = absoluteIfPath(input.command);
    makePathsAbsolute(input);
  },
};

/** `--env NAME=value` sets that entry and keeps the others. JSON, or "", is the whole map. */
const serverEdit: Shorthand = {
  ...serverTarget,
  run(options, perform, isLocal, input) {
    const flags = { env: [options.env], headers: [options.headers, options.header] };
    for (const [field, texts] of Object.entries(flags)) {
      if (!input[field] || texts.flat().some((text) => text === "" || text?.startsWith("{"))) continue;
      input[`set_${field}`] = { ...Object(input[field]), ...Object(input[`set_${field}`]) };
      input[field] = undefined;
    }
    if (isLocal && !input.cwd && Array.isArray(input.add_args))
      input.add_args = input.add_args.map((arg) => absoluteIfPath(String(arg)));
    return perform();
  },
};

const withVariables: Shorthand = { run: (_options, perform, _isLocal, input) => askingForVariables(input, perform) };

const install: Shorthand = {
  ...withVariables,
  usageHint: "Give just the package, with no npx or uvx before it: postern servers install PACKAGE -- ITS_ARGUMENTS",
  rest: ["[args...]", "After --, arguments for the server"],
  async complete(input, args, isLocal) {
    if (args.length > 0) input.args = [...((input.args as string[] | undefined) ?? []), ...args];
    if (isLocal) makePathsAbsolute(input);
    if (process.stdin.isTTY) input.defaults ??= false;
    const { source } = input;
    if (typeof source !== "string" || !/^(?!npm:|pypi:|https?:).*\.json$|^-$/.test(source)) return;
    Object.assign(input, { source: undefined, server_json: await contentsOf(source) });
  },
};

/** A secret is read from standard input or a prompt, since a command line is kept in history and shown by `ps`. */
function secretFor(given: unknown, flag: string, prompt: string): Promise<string> {
  if (given === undefined || given === "-") return readSecret(prompt);
  throw new PosternError(
    "invalid_input",
    `Keep the secret off the command line: give --${flag} - and type it, or pipe it in.`,
  );
}

function credentialValue(isWanted: (input: JsonObject) => boolean): Shorthand {
  return {
    async complete(input, _, isLocal) {
      if (isLocal && typeof input.value_file === "string") input.value_file = resolve(input.value_file);
      if (input.value !== undefined || isWanted(input))
        input.value = await secretFor(input.value, "value", `The secret of "${input.name}": `);
    },
  };
}

const evalProgress: Shorthand = {
  follow({ run_id }, url) {
    console.error(`Run ${run_id} is sampling. It goes on if you leave; to end it: postern eval stop ${run_id}`);
    return watchEval(run_id, url);
  },
};

const doctor: Shorthand = {
  options: [
    ["--config <file>", "Check only this postern.toml. That needs no gateway, home, database or secret"],
    ["--try-agent <name>", "Also try this agent's models with a tool call and its follow-up, which costs money"],
  ],
  async run({ config, tryAgent, url }, perform, isLocal) {
    if (config !== undefined && tryAgent !== undefined)
      throw new PosternError("invalid_input", "Give either --config or --try-agent, which needs a running gateway.");
    const check = async (file: string) => (await import("@postern/server")).checkConfigFile(file);
    if (config !== undefined) return Json.of(await check(config));
    try {
      const findings = await perform();
      if (tryAgent === undefined) return findings;
      return Json.of([...findings.items, ...(await performNamed("agents.try", { agent: tryAgent }, url)).items]);
    } catch (error) {
      // A faulty file keeps a stopped gateway's state from opening, and that error names only the first faults.
      if (!isLocal || !(error instanceof PosternError) || error.code !== "invalid_config") throw error;
      const findings = existsSync(homeAt().config) ? await check(homeAt().config) : [];
      if (findings.some(({ status }) => status === "error")) return Json.of(findings);
      throw error;
    }
  },
};

/** A URL is for the gateway to fetch. A file is sent with those that it refers to, as the gateway may be elsewhere. */
const importOpenApi: Shorthand = {
  async complete(input) {
    const path = String(input.file);
    if (/^https?:\/\//i.test(path)) return;
    const text = await contentsOf(path);
    const { documentAt } = await import("@postern/toolkits/openapi");
    const onUnread = (message: string): void => console.error(printable(message));
    Object.assign(input, await documentAt(path, { text, onUnread }));
  },
};

export const SHORTHANDS: Record<string, Shorthand | undefined> = {
  doctor,
  "servers.add": serverTarget,
  "servers.update": serverEdit,
  "servers.remove": showingDependents("server", "id"),
  "tools.delete": showingDependents("tool", "id"),
  "tools.update": showingDependents("tool", "id", "name"),
  "toolkits.delete": showingDependents("toolkit", "id"),
  "virtual-servers.delete": showingDependents("virtual-server", "name"),
  "skills.delete": showingDependents("skill", "name"),
  "skills.update": showingDependents("skill", "name", "new_name"),
  "servers.install": install,
  "servers.upgrade": withVariables,
  "credentials.create": credentialValue((input) => !input.value_env && !input.value_file),
  "credentials.update": credentialValue(
    (input) => Object.values(input).filter((value) => value !== undefined).length === 1,
  ),
  "toolkits.import-openapi": importOpenApi,
  "eval.run": evalProgress,
  "eval.resume": evalProgress,
  "connections.connect": {
    async complete(input) {
      if (input.token !== undefined)
        input.token = await secretFor(input.token, "token", `The token for "${input.target}": `);
    },
  },
  "servers.import": {
    complete(input, _, isLocal) {
      // Only the variables that the file mentions leave this process.
      const words = new Set(String(input.file).match(/\w+/g));
      const known = Object.entries({ ...process.env, userHome: homedir() }).filter(([name]) => words.has(name));
      input.variables = {
        ...(isLocal && { PWD: process.cwd() }),
        ...Object.fromEntries(known),
        ...(input.variables as object),
      };
    },
  },
};
