import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { messageOf, type Operation, PosternError } from "@postern/core";
import { Json, type JsonObject } from "@postern/mcp-wire";
import { type Field, fieldsOf, fromText } from "@postern/server/operations";
import { type Command, Option } from "commander";

/** Other spellings of a flag, which people bring from other tools. One may be for a single operation. */
const ALIASES: Record<string, string> = {
  arguments: "args",
  headers: "header",
  candidates: "candidate",
  hosts: "host",
  tags: "tag",
  operations: "operation",
  toolkit_id: "toolkit",
  credential_provider_name: "credential",
  variables: "var",
  function_name: "function",
  "audit.events.name": "tool",
};

export const aliasOf = ({ name }: Operation, field: string): string | undefined =>
  ALIASES[`${name}.${field}`] ?? ALIASES[field];

export const URL_OPTION = ["--url <url>", "Administer a remote gateway, with the key in $POSTERN_KEY"] as const;

/** The group of commands under a noun, such as "audit". It is added if need be. */
export const groupOf = (program: Command, noun: string): Command =>
  program.commands.find((known) => known.name() === noun) ?? program.command(noun);

export const flagOf = (field: string): string => field.replaceAll("_", "-");

/** A file's text, or standard input's for "-". */
export async function contentsOf(path: string): Promise<string> {
  try {
    const bytes = await (path === "-" ? buffer(process.stdin) : readFile(path));
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch (error) {
    throw new PosternError("invalid_input", `Can't read ${path}: ${messageOf(error)}`);
  }
}

function jsonIn(field: Field, text: string): Json {
  try {
    return Json.parse(text, { maxDepth: 2000, uniqueKeys: true });
  } catch (error) {
    throw new PosternError("invalid_input", `${field.name}: ${messageOf(error)}`);
  }
}

/** Parses `NAME=value` or `Name: value`. A bare name is read from the environment, so a secret need not be typed. */
function entryIn(flag: string, text: string): [string, string] {
  const [, name = "", value = process.env[name]] = /^([^=:]*)(?:(?:=|: *)(.*))?$/s.exec(text) ?? [];
  if (value !== undefined) return [name, value];
  // Any other word may be a secret that was given without its name.
  if (/^[A-Z_][A-Z\d_]*$/.test(name))
    throw new PosternError("invalid_input", `--${flag}: ${name} is not set. Set it, or write --${flag} ${name}=value.`);
  throw new PosternError("invalid_input", `--${flag}: write NAME=value, or name a variable that is set.`);
}

async function fieldValue(field: Field, texts: string[], flag: string): Promise<unknown> {
  const last = texts.at(-1) ?? "";
  if (field.type === "json")
    return jsonIn(field, last === "-" || last.startsWith("@") ? await contentsOf(last.replace(/^@/, "")) : last);
  if (field.name === "body" && (last === "-" || /^@\S+$/.test(last))) return contentsOf(last.replace(/^@/, ""));
  if (field.type === "map")
    return last.startsWith("{")
      ? jsonIn(field, last).value
      : Object.fromEntries(texts.filter(Boolean).map((text) => entryIn(flag, text)));
  if (field.type === "list" && last.startsWith("[")) return jsonIn(field, last).value;
  // A program's arguments may well have commas in them.
  return field.name === "args" || field.name === "add_args" ? texts : fromText(field, texts);
}

/** An operation's input, from a command's arguments and flags. */
export async function inputFrom(command: Command, operation: Operation): Promise<JsonObject> {
  const { arguments: positional = [], files = [] } = operation.cli ?? {};
  const input: JsonObject = {};
  for (const field of fieldsOf(operation).values()) {
    const argument = command.args[positional.indexOf(field.name)];
    const flag = new Option(`--${flagOf(field.name)}`).attributeName();
    const aliased: string[] | undefined = command.getOptionValue(aliasOf(operation, field.name) ?? "");
    const flagged = aliased ? [...(command.getOptionValue(flag) ?? []), ...aliased] : command.getOptionValue(flag);
    const given: string[] | boolean | undefined = argument === undefined ? flagged : [argument];
    if (!Array.isArray(given)) input[field.name] = given;
    else
      input[field.name] = await (files.includes(field.name)
        ? contentsOf(given.at(-1) ?? "")
        : fieldValue(field, given, (aliased && aliasOf(operation, field.name)) ?? flagOf(field.name)));
  }
  return input;
}
