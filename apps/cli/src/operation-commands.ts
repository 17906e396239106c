import type { Operation } from "@postern/core";
import type { Json, JsonObject } from "@postern/mcp-wire";
import { fieldsOf, OPERATIONS } from "@postern/server/operations";
import { Argument, type Command, Option } from "commander";
import { aliasOf, flagOf, groupOf, inputFrom, URL_OPTION } from "./command-input.js";
import { perform } from "./gateway-client.js";
import { present } from "./present.js";
import { SHORTHANDS } from "./shorthands.js";
import { printable } from "./table.js";

/** The help text of each group of commands. */
const NOUNS: Record<string, string> = {
  keys: "API keys: who may do what",
  groups: "Named sets of access, for keys, agents and people",
  invitations: "Invitations for people to sign in",
  authorizations: "The clients that people have signed in",
  "oauth-clients": "The OAuth clients that are registered here",
  servers: "Upstream MCP servers",
  tools: "The tools on offer",
  overrides: "Changes to upstreams' tools",
  toolkits: "Sets of tools backed by HTTP endpoints and functions",
  credentials: "Secrets that are injected into calls",
  connections: "People's own accounts at upstreams and toolkits",
  "virtual-servers": "Selections of tools, each at an endpoint of its own",
  approvals: "Calls that wait for a person",
  rules: "Rules that approve, hold or deny calls",
  skills: "Agents' skills, and their journal",
  agents: "The agents in postern.toml",
  sessions: "Agents' conversations",
  kv: "Agents' key-value memory",
  schedules: "Turns that agents take at set times",
  channels: "Named conversations, and where their replies go",
  costs: "What models have cost",
  tasks: "Sets of tasks for evals",
  eval: "Blinded comparisons of an agent's variants",
  audit: "The audit log",
};

const collect = (text: string, earlier: string[] = []): string[] => [...earlier, text];

/** Shows the choices in help and completion. The operation checks the value, which may be a list of them. */
const suggesting = <Input extends Argument | Option>(input: Input, choices: readonly unknown[] | undefined): Input =>
  Object.assign(input, { argChoices: choices?.map(String) });

/** Adds an argument or a flag to a command for each field of an operation's input. */
export function declareFields(command: Command, operation: Operation): void {
  const fields = fieldsOf(operation);
  const positional = operation.cli?.arguments ?? [];
  for (const name of positional) {
    const { required, description, choices } = fields.get(name) ?? {};
    command.addArgument(suggesting(new Argument(required ? `<${name}>` : `[${name}]`, description), choices));
  }
  for (const { name, type, required, description, choices, default: fallback } of fields.values()) {
    if (required && positional.includes(name)) continue;
    // The negative flag is hidden, so it is named wherever the reader would otherwise try `--flag false`.
    const invitesFalse = type === "boolean" && (fallback === true || /\bfalse\b/i.test(description ?? ""));
    const notes = [
      required && "required",
      ["string", "number"].includes(typeof fallback) && `default ${fallback}`,
      invitesFalse && `for false, write --no-${flagOf(name)}`,
    ];
    const help = [description, ...notes.flatMap((note) => (note ? [`(${note})`] : []))].join(" ");
    if (type === "boolean") {
      command.option(`--${flagOf(name)}`, help).addOption(new Option(`--no-${flagOf(name)}`).hideHelp());
      continue;
    }
    const flags = `--${flagOf(name)} <${type === "map" ? "name=value" : type === "string" ? "text" : type}>`;
    command.addOption(suggesting(new Option(flags, help).argParser(collect), choices));
    const alias = aliasOf(operation, name);
    if (alias) command.addOption(new Option(`--${alias} <value>`).argParser(collect).hideHelp());
  }
}

/** Shows an operation's progress on standard error. Its output is the last event, less that event's `type`. */
async function performWithProgress(operation: Operation, input: JsonObject, url: string | undefined): Promise<Json> {
  const show = async (event: Json): Promise<void> => console.error(printable(String(event.get("message")?.value)));
  return (await perform(operation, input, url, show)).with({ type: undefined });
}

function addOperation(program: Command, operation: Operation, words: readonly string[]): void {
  const [noun = "", verb] = operation.name.split(".");
  const parent = verb ? groupOf(program, noun).description(NOUNS[noun] ?? "") : program;
  const command = parent.command(verb ?? noun).description(operation.description);
  // Working out every operation's flags would slow each command.
  if (verb && !words.includes(noun)) return;
  const shorthand = SHORTHANDS[operation.name];
  // If the operation has a `url` field, `--url` after the verb is that field, and the gateway's goes before the noun.
  const ownsUrl = fieldsOf(operation).has("url");
  declareFields(command, operation);
  if (shorthand?.rest) command.argument(...shorthand.rest);
  if (shorthand?.usageHint) command.showHelpAfterError(shorthand.usageHint);
  for (const option of shorthand?.options ?? []) command.option(...option);
  if (!ownsUrl) command.option(...URL_OPTION);
  command.option("--json", "Print JSON").action(async () => {
    const url: string | undefined = (ownsUrl ? undefined : command.opts().url) ?? program.opts().url;
    const input = await inputFrom(command, operation);
    await shorthand?.complete?.(input, command.args.slice(operation.cli?.arguments?.length), url === undefined);
    const run = (): Promise<Json> => (operation.http.streams ? performWithProgress : perform)(operation, input, url);
    const output = await (shorthand?.run?.({ ...command.opts(), url }, run, url === undefined, input) ?? run());
    const asJson: boolean | undefined = command.opts().json ?? program.opts().json;
    if (shorthand?.follow && !asJson) await shorthand.follow(output.value as JsonObject, url);
    else present(operation, output, asJson, input);
  });
}

/** A command for every operation in the table. `words` are the command line. */
export function addOperations(program: Command, words: readonly string[]): void {
  // `chat` and `sessions join` have hand-written commands.
  for (const operation of OPERATIONS)
    if (operation.name !== "chat" && operation.name !== "sessions.join" && !("download" in operation.http))
      addOperation(program, operation as Operation, words);
}
